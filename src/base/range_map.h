/*
 * Which half-open ranges hold an address? Ranges may nest, overlap and repeat. Units, functions,
 * inlined calls, line sequences, symbols and FDEs are all found this way.
 */
#pragma once

#include "base/vector.h"

struct range {
    uint64_t start;
    uint64_t end;
};

static inline bool range_holds(struct range range, uint64_t address)
{
    return address >= range.start && address < range.end;
}

static inline bool range_covers(struct range range, uint64_t address, uint64_t size)
{
    return range_holds(range, address) && size <= range.end - address;
}

struct range_entry {
    uint64_t start;
    uint64_t end;
    uint32_t value;
    uint32_t outer; /* 1 + the index of the last earlier entry that ends later, or 0 */
};

struct range_map {
    const struct range_entry *entries; /* by start */
    size_t count;
    struct range widest;
};

/* Adds to a vector of range_entry. An empty range is left out. */
static inline void range_map_add(struct vector *entries, struct range range, size_t value)
{
    struct range_entry entry = {range.start, range.end, (uint32_t)value, 0};
    if (range.start < range.end && entries->count < UINT32_MAX)
        VECTOR_PUSH(entries, entry);
}

/* Which of two entries with the same start is found first. */
enum range_ties {
    FIRST_ADDED_WINS,
    LAST_ADDED_WINS,
};

/* Copies the entries to `work->keep`. The map is empty if there is no memory. */
struct range_map range_map_build(const struct vector *entries, enum range_ties ties,
                                 struct workspace *work);

/* The entry that holds the address and starts last, or NULL. */
const struct range_entry *range_map_find(const struct range_map *map, uint64_t address);

/* The same, quicker for addresses that ascend. `*hint` is any number, kept from call to call. */
const struct range_entry *range_map_find_near(const struct range_map *map, uint64_t address,
                                              size_t *hint);

/* The next entry, after `found`, that also holds the address, or NULL. */
const struct range_entry *range_map_next(const struct range_map *map,
                                         const struct range_entry *found, uint64_t address);

static inline bool range_map_holds(const struct range_map *map, uint64_t address)
{
    return range_holds(map->widest, address) || range_map_find(map, address);
}
