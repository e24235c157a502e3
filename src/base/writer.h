/* Buffered text output without stdio or malloc, so that it works in a signal handler. */
#pragma once

#include "base/span.h"

/* Takes all the bytes, or returns false with errno set. */
typedef bool writer_sink(void *context, const char *bytes, size_t size);

struct writer {
    char *buffer;
    size_t capacity;
    size_t used;
    writer_sink *sink; /* NULL: keep what fits in the buffer */
    void *context;
    bool failed; /* something was lost; later output is dropped */
};

struct writer writer_to_sink(char *buffer, size_t capacity, writer_sink *sink, void *context);

/* Builds a string in `buffer`, which has room for at least the NUL. */
struct writer writer_to_string(char *buffer, size_t capacity);
const char *writer_string(struct writer *writer);

/* A sink whose context points to a file descriptor. */
bool descriptor_sink(void *descriptor, const char *bytes, size_t size);

/* False if anything has been lost. */
bool writer_flush(struct writer *writer);

/* For write_bytes, when they do not all fit. */
void write_past_buffer(struct writer *writer, const void *bytes, size_t size);

/* A dump is tens of millions of short pieces, for which a call each would be most of the time. */
static inline void write_bytes(struct writer *writer, const void *bytes, size_t size)
{
    if (UNLIKELY(size > writer->capacity - writer->used)) {
        write_past_buffer(writer, bytes, size);
    } else if (size) {
        memcpy(writer->buffer + writer->used, bytes, size);
        writer->used += size;
    }
}

static inline void write_char(struct writer *writer, char character)
{
    write_bytes(writer, &character, 1);
}

void write_repeated(struct writer *writer, char character, size_t count);
void write_decimal(struct writer *writer, uint64_t value);
void write_signed(struct writer *writer, int64_t value);

/* At least `digits` digits, with and without 0x. */
void write_hex(struct writer *writer, uint64_t value, unsigned digits);
void write_hex_digits(struct writer *writer, uint64_t value, unsigned digits);

/* Two digits for each byte. */
void write_hex_bytes(struct writer *writer, struct span bytes);

/* For our own constants. Text from a target goes through base/escape.h. */
static inline void write_string(struct writer *writer, const char *string)
{
    write_bytes(writer, string, strlen(string));
}
