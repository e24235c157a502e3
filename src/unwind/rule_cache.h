/*
 * Rules, or other facts of their size, by pc. The cache has no lock: any thread or signal handler
 * may read it while another writes, and a hit writes nothing. A reader copies an entry, then checks
 * that its stamp has not changed. Zeroed entries are empty.
 */
#pragma once

#include <stdatomic.h>

#include "arch/host.h"
#include "base/table.h"
#include "unwind/rule.h"

#define CACHED_WORDS 7

struct cached_rule {
    /* The key above the low bits, which count writes and are odd during one. */
    _Alignas(64) _Atomic uint64_t stamp;
    _Atomic uint64_t words[CACHED_WORDS];
};

/* It spreads over more of its entries as it fills, so a small program touches few pages. */
struct rule_cache {
    struct cached_rule *entries;
    _Atomic size_t count; /* in use; a power of two */
    size_t most_count;    /* 0 if it cannot grow */
    _Atomic size_t puts;
};

#define STAMP_COUNTER_BITS 12

/* Key 0 marks an entry that is empty or being written. */
static ALWAYS_INLINE bool pc_is_cacheable(uint64_t pc)
{
    return pc - 1 < ((uint64_t)1 << (63 - STAMP_COUNTER_BITS)) - 1;
}

/* An exact pc and an equal return address are in different places of the code. */
static ALWAYS_INLINE uint64_t rule_key(uint64_t pc, bool pc_is_exact)
{
    return pc ^ (uint64_t)pc_is_exact << (63 - STAMP_COUNTER_BITS);
}

/*
 * A key may be in either of two entries. The first is chosen by the pc's low bits as they are,
 * which is as good as a hash for return addresses, and keeps the walk's chain of loads short.
 */
static ALWAYS_INLINE struct cached_rule *rule_cache_entry(struct rule_cache *cache, uint64_t key,
                                                          bool is_second)
{
    uint64_t index = is_second ? hash_word(0, key) >> 40 : key >> HOST_INSTRUCTION_SHIFT;
    return &cache->entries[index & (atomic_load_explicit(&cache->count, memory_order_relaxed) - 1)];
}

static ALWAYS_INLINE bool rule_cache_read(struct cached_rule *entry, uint64_t key, void *value,
                                          size_t size)
{
    uint64_t stamp = atomic_load_explicit(&entry->stamp, memory_order_acquire);
    if (stamp >> STAMP_COUNTER_BITS != key)
        return false;
#pragma GCC unroll 7
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        ((unaligned_u64 *)value)[i] = atomic_load_explicit(&entry->words[i], memory_order_acquire);
    return atomic_load_explicit(&entry->stamp, memory_order_relaxed) == stamp;
}

/* Copies the first `size` bytes of what was put. */
static ALWAYS_INLINE bool rule_cache_get(struct rule_cache *cache, uint64_t key, void *value,
                                         size_t size)
{
    return LIKELY(rule_cache_read(rule_cache_entry(cache, key, false), key, value, size)) ||
           rule_cache_read(rule_cache_entry(cache, key, true), key, value, size);
}

/* For a key that is about to be put, while its value is worked out. */
static ALWAYS_INLINE void rule_cache_prefetch(struct rule_cache *cache, uint64_t key)
{
    __builtin_prefetch(rule_cache_entry(cache, key, false), 1);
    __builtin_prefetch(rule_cache_entry(cache, key, true), 1);
}

/* `value` is CACHED_WORDS words. */
void rule_cache_put(struct rule_cache *cache, uint64_t key, const void *value);
