/* Numbers distinct strings from 0, in the order in which they are first seen. It borrows them. */
#pragma once

#include "base/table.h"
#include "base/vector.h"

struct numbered_string {
    struct span text;
    uint64_t hash;
};

struct string_set {
    struct vector strings; /* of numbered_string */
    struct table by_hash;  /* 1 + the number */
};

static inline struct string_set string_set_in(struct arena *arena)
{
    return (struct string_set){.strings = vector_in(arena)};
}

static inline struct numbered_string string_hashed(struct span text)
{
    return (struct numbered_string){text, hash_bytes(0, text)};
}

/* 0 when there is no memory, which the arena remembers. */
uint32_t string_set_add(struct string_set *set, struct numbered_string string);
