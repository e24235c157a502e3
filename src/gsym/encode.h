/* Turning drafts into an index: join them, encode each one, and then write them all. */
#pragma once

#include "base/writer.h"
#include "gsym/draft.h"

struct gsym_output {
    struct draft *drafts; /* by address */
    size_t draft_count;
    struct span uuid; /* of at most GSYM_UUID_CAPACITY bytes */

    /* The rest is set by gsym_join. */
    size_t function_count;
    struct range addresses; /* from the first function's start to the last one's */
    struct string_set strings;
    struct vector string_offsets; /* of uint32_t */
    uint64_t strings_size;
    struct string_set paths;
    struct vector files; /* of uint32_t[2]: the folder and base name of each of `paths` */
};

/* Gives the drafts' strings their places in the index. False when there is no memory. */
bool gsym_join(struct gsym_output *output, struct arena *arena);

/* Sets the `records` of a draft that has been joined, unless there is no memory. */
void gsym_encode(struct draft *draft, struct arena *arena);

/* Offsets in an index have 32 bits, so one of more than UINT32_MAX bytes cannot be written. */
uint64_t gsym_size(const struct gsym_output *output);

void gsym_write(const struct gsym_output *output, struct writer *writer);

/* For the files of this layer. Indexes are written little-endian, whatever they describe. */
static ALWAYS_INLINE uint8_t *put_uint(uint8_t *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *out++ = (uint8_t)(value >> 8 * i);
    return out;
}
