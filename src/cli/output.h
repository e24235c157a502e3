/* Buffered standard output. Batches print millions of short pieces, where stdio shows in profiles.
 */
#pragma once

#include <clew/clew.h>
#include <string.h>

struct output {
    size_t used;
    struct turns *turns; /* while threads share the output: it is written in turn */
    size_t turn;
    char buffer[128 << 10];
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

/* Prints item `index`. It may be called from several threads at once, each with its own output. */
typedef void item_printer(const void *context, struct output *output, size_t index);

/* Prints items 0 to `count` - 1, in order. Many items are formatted on several cores. */
void output_items(struct output *output, size_t count, item_printer *print, const void *context);

/* Call before printing location `index`: a batch's answers lie in the order of their addresses. */
static inline void prefetch_locations(const clew_locations *locations, size_t index)
{
    if (index + 8 >= locations->count)
        return;
    const clew_location *far = &locations->items[index + 8];
    const clew_location *near = &locations->items[index + 4];
    for (size_t i = 0; i < far->frame_count; i += 2)
        __builtin_prefetch(&far->frames[i]);
    for (size_t i = 0; i < near->frame_count; i++) {
        __builtin_prefetch(near->frames[i].function);
        __builtin_prefetch(near->frames[i].file);
    }
}
