/*
 * A map that only grows, from a pair of words to an entry that its user embeds and allocates. It is
 * a trie of hashes with no lock, so any thread or signal handler may read or add. A zeroed one is
 * empty.
 */
#pragma once

#include <stdatomic.h>

#include "base/table.h"

#define MEMO_ROOT_BITS 10
#define MEMO_BRANCH_BITS 2

struct memo_key {
    uint64_t first;
    uint64_t second;
};

typedef _Atomic(struct memo_entry *) memo_link;

struct memo_entry {
    struct memo_key key;
    memo_link branches[1 << MEMO_BRANCH_BITS];
};

struct memo {
    memo_link roots[1 << MEMO_ROOT_BITS];
};

/* The key's entry; or NULL, and then `*vacancy` is where it belongs. */
static ALWAYS_INLINE struct memo_entry *memo_seek(struct memo *memo, struct memo_key key,
                                                  memo_link **vacancy)
{
    uint64_t hash = hash_word(hash_word(0, key.first), key.second);
    memo_link *link = &memo->roots[hash >> (64 - MEMO_ROOT_BITS)];
    hash <<= MEMO_ROOT_BITS;
    for (struct memo_entry *entry; (entry = *link); hash <<= MEMO_BRANCH_BITS) {
        if (entry->key.first == key.first && entry->key.second == key.second)
            return entry;
        link = &entry->branches[hash >> (64 - MEMO_BRANCH_BITS)];
    }
    *vacancy = link;
    return NULL;
}

/* NULL if the key is absent. */
static ALWAYS_INLINE void *memo_find(struct memo *memo, struct memo_key key)
{
    memo_link *vacancy;
    return memo_seek(memo, key, &vacancy);
}

/* `entry` has its key and no branches. Returns it, or another thread's that was quicker. */
static inline void *memo_add(struct memo *memo, struct memo_entry *entry)
{
    struct memo_entry *found;
    memo_link *vacancy;
    while (!(found = memo_seek(memo, entry->key, &vacancy))) {
        if (atomic_compare_exchange_strong(vacancy, &found, entry))
            return entry;
    }
    return found;
}
