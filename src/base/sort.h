/* Sorting and searching arrays of records whose first member is a uint64_t key. */
#pragma once

#include "base/arena.h"

/* Stable, and linear in `count`. False when `scratch` has no memory. */
bool sort_by_key(void *records, size_t count, size_t record_size, struct arena *scratch);

static ALWAYS_INLINE uint64_t record_key(const void *records, size_t index, size_t record_size)
{
    uint64_t key;
    memcpy(&key, (const uint8_t *)records + index * record_size, sizeof key);
    return key;
}

/* How many of the sorted records have a key of at most `key`. */
static ALWAYS_INLINE size_t count_at_most(const void *records, size_t count, size_t record_size,
                                          uint64_t key)
{
    if (count == 0)
        return 0;
    size_t first = 0;
    while (count > 1) {
        size_t half = count / 2;
        __builtin_prefetch((const uint8_t *)records + (first + half / 2) * record_size);
        __builtin_prefetch((const uint8_t *)records + (first + half + half / 2) * record_size);
        /* A select, not a branch: the outcome is a coin toss. */
        first = record_key(records, first + half, record_size) <= key ? first + half : first;
        count -= half;
    }
    return first + (record_key(records, first, record_size) <= key);
}
