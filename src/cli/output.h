/* Buffered standard output. Batches print millions of short pieces, where stdio shows in profiles.
 */
#pragma once

#include <clew/clew.h>
#include <string.h>

struct output {
    size_t used;
    char buffer[64 << 10];
};

/* Ends the command if the output cannot be written. */
void output_flush(struct output *output);

void output_large(struct output *output, const char *bytes, size_t size);

static inline void output_bytes(struct output *output, const char *bytes, size_t size)
{
    if (size > sizeof output->buffer - output->used) {
        output_large(output, bytes, size);
        return;
    }
    memcpy(output->buffer + output->used, bytes, size);
    output->used += size;
}

/* For our own constants. */
static inline void output_string(struct output *output, const char *string)
{
    output_bytes(output, string, strlen(string));
}

/* For names and paths from a target. */
void output_text(struct output *output, const char *text, clew_quoting quoting);

void output_decimal(struct output *output, uint64_t value);

/* With 0x, and at least `digits` digits, up to 16. */
void output_hex(struct output *output, uint64_t value, unsigned digits);
