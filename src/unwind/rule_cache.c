#include "unwind/rule_cache.h"

#include <errno.h>
#include <sys/mman.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

#define COUNTER_MASK (((uint64_t)1 << STAMP_COUNTER_BITS) - 1)

_Static_assert(sizeof(struct rule) == CACHED_WORDS * sizeof(uint64_t), "a rule fills an entry");

static uint64_t key_in(struct cached_rule *entry)
{
    return entry->stamp >> STAMP_COUNTER_BITS;
}

static bool is_astray(struct rule_cache *cache, struct cached_rule *entry, uint64_t key)
{
    return entry != rule_cache_entry(cache, key, false) &&
           entry != rule_cache_entry(cache, key, true);
}

/* The key's own entry, or else one that nobody will miss, or NULL. */
static struct cached_rule *entry_for(struct rule_cache *cache, uint64_t key)
{
    for (int way = 0; way < 2; way++) {
        struct cached_rule *entry = rule_cache_entry(cache, key, way);
        uint64_t held = key_in(entry);
        if (!held || held == key || is_astray(cache, entry, held))
            return entry;
    }
    return NULL;
}

static void write_entry(struct cached_rule *entry, uint64_t key, const void *value)
{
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

/* Copies what an entry holds to another place for its key, if one is free. */
static bool move_out(struct rule_cache *cache, struct cached_rule *entry)
{
    uint64_t key = key_in(entry);
    uint64_t value[CACHED_WORDS];
    if (!key || !rule_cache_read(entry, key, value, sizeof value))
        return false;
    for (int way = 0; way < 2; way++) {
        struct cached_rule *other = rule_cache_entry(cache, key, way);
        if (other != entry && (!key_in(other) || is_astray(cache, other, key_in(other)))) {
            write_entry(other, key, value);
            return true;
        }
    }
    return false;
}

static NEVER_INLINE void grow(struct rule_cache *cache, size_t count)
{
    if (!atomic_compare_exchange_strong(&cache->count, &count, 2 * count))
        return;
    /* Each new page would fault twice: when it is read, and when it is written. */
    int saved_errno = errno;
    madvise(cache->entries + count, count * sizeof *cache->entries, MADV_POPULATE_WRITE);
    errno = saved_errno;
    /* One more bit of the index now counts, so an entry that is astray belongs `count` further on.
     */
    for (struct cached_rule *entry = cache->entries; entry < cache->entries + count; entry++) {
        uint64_t key = key_in(entry);
        uint64_t value[CACHED_WORDS];
        const struct cached_rule *first = rule_cache_entry(cache, key, false);
        const struct cached_rule *second = rule_cache_entry(cache, key, true);
        bool moves = (key != 0) & (entry != first) & (entry != second);
        if (moves && rule_cache_read(entry, key, value, sizeof value))
            write_entry(entry + count, key, value);
    }
}

void rule_cache_put(struct rule_cache *cache, uint64_t key, const void *value)
{
    size_t count = cache->count;
    if (count < cache->most_count && ++cache->puts > count - count / 4)
        grow(cache, count);
    struct cached_rule *entry = entry_for(cache, key);
    if (!entry) {
        struct cached_rule *first = rule_cache_entry(cache, key, false);
        struct cached_rule *second = rule_cache_entry(cache, key, true);
        /* If neither can move they take turns, by their counts of writes. */
        bool takes_first = move_out(cache, first) ||
                           (!move_out(cache, second) && ((first->stamp ^ second->stamp) & 2));
        entry = takes_first ? first : second;
    }
    write_entry(entry, key, value);
}
