/*
 * Rules by pc. The cache has a fixed size and no lock: any thread or signal handler may read it
 * while another writes, and a hit writes nothing. A reader copies an entry, then checks that its
 * stamp has not changed. Zeroed memory is an empty cache.
 */
#pragma once

#include <stdatomic.h>

#include "arch/host.h"
#include "unwind/rule.h"

#define RULE_WORDS (sizeof(struct rule) / sizeof(uint64_t))

struct cached_rule {
    /* The key above the low bits, which count writes and are odd during one. */
    _Alignas(64) _Atomic uint64_t stamp;
    _Atomic uint64_t words[RULE_WORDS];
};

struct rule_cache {
    struct cached_rule *entries;
    size_t count; /* a power of two */
};

#define STAMP_COUNTER_BITS 12

/* Key 0 marks an entry that is empty or being written. */
static ALWAYS_INLINE bool pc_is_cacheable(uint64_t pc)
{
    return pc != 0 && pc >> (63 - STAMP_COUNTER_BITS) == 0;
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
static ALWAYS_INLINE struct cached_rule *rule_cache_entry(struct rule_cache cache, uint64_t key,
                                                          bool is_second)
{
    return &cache.entries[((key >> HOST_INSTRUCTION_SHIFT) ^ is_second) & (cache.count - 1)];
}

/* Copies the first `size` bytes of the rule. */
static ALWAYS_INLINE bool rule_cache_read(struct cached_rule *entry, uint64_t key, void *rule,
                                          size_t size)
{
    uint64_t stamp = atomic_load_explicit(&entry->stamp, memory_order_acquire);
    if (stamp >> STAMP_COUNTER_BITS != key)
        return false;
    for (size_t i = 0; i < size / sizeof(uint64_t); i++) {
        uint64_t word = atomic_load_explicit(&entry->words[i], memory_order_acquire);
        memcpy((uint8_t *)rule + i * sizeof word, &word, sizeof word);
    }
    return atomic_load_explicit(&entry->stamp, memory_order_relaxed) == stamp;
}

static ALWAYS_INLINE bool rule_cache_get(struct rule_cache cache, uint64_t key, void *rule,
                                         size_t size)
{
    return LIKELY(rule_cache_read(rule_cache_entry(cache, key, false), key, rule, size)) ||
           rule_cache_read(rule_cache_entry(cache, key, true), key, rule, size);
}

void rule_cache_put(struct rule_cache cache, uint64_t key, const struct rule *rule);
