/*
 * Ranges that come and go while they are looked up. One writer at a time changes a map; a reader
 * writes nothing and never waits, even for a writer that it interrupted. It is a skip list whose
 * nodes are reused and never unmapped, so a reader that is overtaken reads nonsense, notices, and
 * starts again. A zeroed map is empty.
 */
#pragma once

#include <stdatomic.h>

#include "base/range_map.h"

#define LIVE_MAP_LEVELS 12
#define LIVE_VALUE_WORDS 3

struct live_entry {
    struct range range;
    uint64_t value[LIVE_VALUE_WORDS];
};

struct live_node {
    _Atomic uint64_t start;
    _Atomic uint64_t end;
    _Atomic uint64_t value[LIVE_VALUE_WORDS];
    _Atomic uint32_t version; /* changes when the node is removed */
    uint32_t height;
    uint64_t serial;           /* orders nodes with the same start */
    struct live_node *sibling; /* for the writer's own lists */
    _Atomic(struct live_node *) next[];
};

struct live_map {
    _Atomic(struct live_node *) first[LIVE_MAP_LEVELS];
    _Atomic uint64_t removals;
    uint64_t insertions;
    struct live_node *unused[LIVE_MAP_LEVELS]; /* by height */
};

/* NULL if there is no memory. The arena must never be released. */
struct live_node *live_map_insert(struct live_map *map, struct live_entry entry,
                                  struct arena *arena);
void live_map_remove(struct live_map *map, struct live_node *node);

struct live_match {
    struct live_entry entry;
    struct live_node *node;
    uint32_t version; /* the entry is in the map for as long as the node has this one */
};

/* The newest of the entries that start last at or before the address, if it holds the address. */
bool live_map_find(struct live_map *map, uint64_t address, struct live_match *match);
