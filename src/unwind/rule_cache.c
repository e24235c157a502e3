#include "unwind/rule_cache.h"

#define COUNTER_MASK (((uint64_t)1 << STAMP_COUNTER_BITS) - 1)

_Static_assert(sizeof(struct cached_rule) == 64, "an entry is one cache line");

static struct cached_rule *choose_entry(struct rule_cache cache, uint64_t key)
{
    struct cached_rule *first = rule_cache_entry(cache, key, false);
    struct cached_rule *second = rule_cache_entry(cache, key, true);
    uint64_t first_stamp = atomic_load_explicit(&first->stamp, memory_order_relaxed);
    uint64_t second_stamp = atomic_load_explicit(&second->stamp, memory_order_relaxed);
    if (first_stamp == 0 || first_stamp >> STAMP_COUNTER_BITS == key)
        return first;
    if (second_stamp >> STAMP_COUNTER_BITS == key)
        return second;
    /* They take turns, without a shared counter. */
    return (second_stamp & COUNTER_MASK) < (first_stamp & COUNTER_MASK) ? second : first;
}

void rule_cache_put(struct rule_cache cache, uint64_t key, const struct rule *rule)
{
    struct cached_rule *entry = choose_entry(cache, key);
    uint64_t stamp = atomic_load_explicit(&entry->stamp, memory_order_relaxed);
    uint64_t counter = stamp & COUNTER_MASK;
    /* If somebody else is writing, perhaps the code that we interrupted, leave the entry to them.
     */
    if (counter & 1 || !atomic_compare_exchange_strong(&entry->stamp, &stamp, counter + 1))
        return;
    uint64_t words[RULE_WORDS];
    memcpy(words, rule, sizeof words);
    for (size_t i = 0; i < RULE_WORDS; i++)
        atomic_store_explicit(&entry->words[i], words[i], memory_order_release);
    atomic_store_explicit(&entry->stamp, key << STAMP_COUNTER_BITS | ((counter + 2) & COUNTER_MASK),
                          memory_order_release);
}
