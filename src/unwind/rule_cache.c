#include "unwind/rule_cache.h"

#define COUNTER_MASK (((uint64_t)1 << STAMP_COUNTER_BITS) - 1)

_Static_assert(sizeof(struct rule) == CACHED_WORDS * sizeof(uint64_t), "a rule fills an entry");

/* Growth leaves some keys where nobody will look for them. */
static bool is_vacant(struct rule_cache *cache, struct cached_rule *entry)
{
    uint64_t key = entry->stamp >> STAMP_COUNTER_BITS;
    return !key || (entry != rule_cache_entry(cache, key, false) &&
                    entry != rule_cache_entry(cache, key, true));
}

static void note_eviction(struct rule_cache *cache)
{
    size_t count = cache->count;
    if (count < cache->most_count && ++cache->evictions > count / 2 &&
        atomic_compare_exchange_strong(&cache->count, &count, 2 * count))
        cache->evictions = 0;
}

static struct cached_rule *choose_entry(struct rule_cache *cache, uint64_t key)
{
    struct cached_rule *first = rule_cache_entry(cache, key, false);
    struct cached_rule *second = rule_cache_entry(cache, key, true);
    if (first->stamp >> STAMP_COUNTER_BITS == key || is_vacant(cache, first))
        return first;
    if (second->stamp >> STAMP_COUNTER_BITS == key || is_vacant(cache, second))
        return second;
    note_eviction(cache);
    /* They take turns, without a shared counter. */
    return (first->stamp ^ second->stamp) & 2 ? second : first;
}

void rule_cache_put(struct rule_cache *cache, uint64_t key, const void *value)
{
    struct cached_rule *entry = choose_entry(cache, key);
    uint64_t stamp = atomic_load_explicit(&entry->stamp, memory_order_relaxed);
    uint64_t counter = stamp & COUNTER_MASK;
    /* Leave the entry to anybody who is writing it, perhaps the code that we interrupted. */
    if (counter & 1 || !atomic_compare_exchange_strong(&entry->stamp, &stamp, counter + 1))
        return;
    for (size_t i = 0; i < CACHED_WORDS; i++)
        atomic_store_explicit(&entry->words[i], ((const unaligned_u64 *)value)[i],
                              memory_order_release);
    atomic_store_explicit(&entry->stamp, key << STAMP_COUNTER_BITS | ((counter + 2) & COUNTER_MASK),
                          memory_order_release);
}
