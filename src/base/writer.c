#include "base/writer.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define MOST_DIGITS 20

static const char digit_characters[] = "0123456789abcdef";

struct writer writer_to_sink(char *buffer, size_t capacity, writer_sink *sink, void *context)
{
    return (struct writer){
        .buffer = buffer, .capacity = capacity, .sink = sink, .context = context};
}

struct writer writer_to_string(char *buffer, size_t capacity)
{
    return writer_to_sink(buffer, capacity - 1, NULL, NULL);
}

const char *writer_string(struct writer *writer)
{
    writer->buffer[writer->used] = '\0';
    return writer->buffer;
}

bool descriptor_sink(void *descriptor, const char *bytes, size_t size)
{
    int fd = *(const int *)descriptor;
    while (size) {
        ssize_t written = write(fd, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            /* The target shares this descriptor, and may have made it non-blocking. */
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

bool writer_flush(struct writer *writer)
{
    if (writer->sink && writer->used) {
        writer->failed =
            writer->failed || !writer->sink(writer->context, writer->buffer, writer->used);
        writer->used = 0;
    }
    return !writer->failed;
}

void write_past_buffer(struct writer *writer, const void *bytes, size_t size)
{
    for (const char *next = bytes; size;) {
        if (writer->used == writer->capacity) {
            writer->failed |= !writer->sink;
            if (!writer_flush(writer))
                return;
        }
        size_t part = min_u64(size, writer->capacity - writer->used);
        memcpy(writer->buffer + writer->used, next, part);
        writer->used += part;
        next += part;
        size -= part;
    }
}

void write_repeated(struct writer *writer, char character, size_t count)
{
    /* Filling a fixed size, and counting only what is wanted, needs no call. */
    const size_t step = 32;
    for (; count && writer->capacity - writer->used >= step; count -= min_u64(count, step)) {
        memset(writer->buffer + writer->used, character, step);
        writer->used += min_u64(count, step);
    }
    while (count--)
        write_char(writer, character);
}

/* In place where there is room: to copy digits that were just stored one by one stalls the CPU. */
static ALWAYS_INLINE void write_digits(struct writer *writer, uint64_t value, unsigned base,
                                       size_t count)
{
    char spare[MOST_DIGITS];
    bool has_room = count <= writer->capacity - writer->used;
    char *digits = has_room ? writer->buffer + writer->used : spare;
    for (size_t i = count; i--; value /= base)
        digits[i] = digit_characters[value % base];
    if (has_room)
        writer->used += count;
    else
        write_past_buffer(writer, spare, count);
}

void write_decimal(struct writer *writer, uint64_t value)
{
    size_t count = 1;
    for (uint64_t power = 10; count < MOST_DIGITS && power <= value; power *= 10)
        count++;
    write_digits(writer, value, 10, count);
}

void write_signed(struct writer *writer, int64_t value)
{
    if (value < 0)
        write_char(writer, '-');
    write_decimal(writer, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void write_hex(struct writer *writer, uint64_t value, unsigned digits)
{
    write_string(writer, "0x");
    write_hex_digits(writer, value, digits);
}

void write_hex_digits(struct writer *writer, uint64_t value, unsigned digits)
{
    size_t needed = 16 - (size_t)__builtin_clzll(value | 1) / 4;
    write_digits(writer, value, 16, max_u64(needed, min_u64(digits, MOST_DIGITS)));
}

void write_hex_bytes(struct writer *writer, struct span bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        write_hex_digits(writer, bytes.data[i], 2);
}
