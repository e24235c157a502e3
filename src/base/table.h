/* A hash table from 64-bit keys to pointers. A zeroed one is empty. Not thread-safe. */
#pragma once

#include "base/arena.h"

struct table {
    struct table_slot *slots;
    size_t capacity;
    size_t count;
};

/* NULL if the key is absent. */
void *table_get(const struct table *table, uint64_t key);

/* Adds or replaces. `value` is not NULL. False when the arena has no memory. */
bool table_put(struct table *table, uint64_t key, void *value, struct arena *arena);

/* Mixes a word into a running hash. The high bits are the good ones. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    return ((hash << 23 | hash >> 41) ^ word) * 0x9e3779b97f4a7c15;
}

uint64_t hash_bytes(uint64_t hash, struct span bytes);
