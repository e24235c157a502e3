#include "base/range_map.h"

#include "base/sort.h"

#define NEAR_ENTRIES 8

/* The last of the first `count` entries that ends after `address`, as 1 + its index, or 0. */
static size_t last_ending_after(const struct range_entry *entries, size_t count, uint64_t address)
{
    while (count && entries[count - 1].end <= address)
        count = entries[count - 1].outer;
    return count;
}

struct range_map range_map_build(const struct vector *entries, enum range_ties ties,
                                 struct workspace *work)
{
    const struct range_entry *added = entries->items;
    size_t count = entries->count;
    struct range_entry *sorted = arena_alloc(&work->keep, count * sizeof *sorted);
    if (!sorted)
        return (struct range_map){0};
    for (size_t i = 0; i < count; i++)
        sorted[i] = added[ties == LAST_ADDED_WINS ? i : count - 1 - i];
    if (!sort_by_key(sorted, count, sizeof *sorted, &work->scratch))
        return (struct range_map){0};
    struct range_map map = {sorted, count, {0}};
    for (size_t i = 0; i < count; i++) {
        sorted[i].outer = (uint32_t)last_ending_after(sorted, i, sorted[i].end);
        if (sorted[i].end - sorted[i].start > map.widest.end - map.widest.start)
            map.widest = (struct range){sorted[i].start, sorted[i].end};
    }
    return map;
}

static const struct range_entry *find_among(const struct range_map *map, size_t count,
                                            uint64_t address)
{
    size_t found = last_ending_after(map->entries, count, address);
    return found ? &map->entries[found - 1] : NULL;
}

const struct range_entry *range_map_find(const struct range_map *map, uint64_t address)
{
    size_t started = count_at_most(map->entries, map->count, sizeof *map->entries, address);
    return find_among(map, started, address);
}

const struct range_entry *range_map_find_near(const struct range_map *map, uint64_t address,
                                              size_t *hint)
{
    const struct range_entry *entries = map->entries;
    size_t first = *hint;
    size_t count = first < map->count ? min_u64(map->count - first, NEAR_ENTRIES) : 0;
    if ((first > map->count) || (first && entries[first - 1].start > address) ||
        (count == NEAR_ENTRIES && entries[first + count - 1].start <= address)) {
        first = 0;
        count = map->count;
    }
    *hint = count ? first + count_at_most(entries + first, count, sizeof *entries, address) : first;
    return find_among(map, *hint, address);
}

const struct range_entry *range_map_next(const struct range_map *map,
                                         const struct range_entry *found, uint64_t address)
{
    return find_among(map, (size_t)(found - map->entries), address);
}
