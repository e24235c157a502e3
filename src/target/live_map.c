#include "target/live_map.h"

#include "base/table.h"

typedef _Atomic(struct live_node *) link;

/* Each level has a quarter of the nodes of the one below. */
static uint32_t choose_height(uint64_t serial)
{
    uint64_t random = hash_word(0, hash_word(0, serial) >> 32);
    return (uint32_t)min_u64(1 + (unsigned)__builtin_clzll(random | 1) / 2, LIVE_MAP_LEVELS);
}

static bool comes_before(const struct live_node *a, const struct live_node *b)
{
    return a->start != b->start ? a->start < b->start : a->serial < b->serial;
}

/* At each level, the link that leads to the node's place. */
static void find_links(struct live_map *map, const struct live_node *node,
                       link *found[LIVE_MAP_LEVELS])
{
    link *links = map->first;
    for (size_t level = LIVE_MAP_LEVELS; level--;) {
        for (struct live_node *next; (next = links[level]) && comes_before(next, node);)
            links = next->next;
        found[level] = &links[level];
    }
}

static struct live_node *new_node(struct live_map *map, uint32_t height, struct arena *arena)
{
    struct live_node *node = map->unused[height - 1];
    if (!node)
        return arena_alloc_zeroed(arena, 1, sizeof *node + height * sizeof(link));
    map->unused[height - 1] = node->sibling;
    return node;
}

struct live_node *live_map_insert(struct live_map *map, struct live_entry entry,
                                  struct arena *arena)
{
    uint32_t height = choose_height(++map->insertions);
    struct live_node *node = new_node(map, height, arena);
    if (!node)
        return NULL;
    node->height = height;
    node->serial = map->insertions;
    node->sibling = NULL;
    node->start = entry.range.start;
    node->end = entry.range.end;
    for (size_t i = 0; i < LIVE_VALUE_WORDS; i++)
        node->value[i] = entry.value[i];

    link *links[LIVE_MAP_LEVELS];
    find_links(map, node, links);
    /* From the bottom up, so that a reader who meets the node can go down from it. */
    for (size_t level = 0; level < height; level++) {
        node->next[level] = *links[level];
        *links[level] = node;
    }
    return node;
}

void live_map_remove(struct live_map *map, struct live_node *node)
{
    link *links[LIVE_MAP_LEVELS];
    find_links(map, node, links);
    for (size_t level = node->height; level--;)
        *links[level] = node->next[level];
    map->removals++;
    node->version++;
    node->sibling = map->unused[node->height - 1];
    map->unused[node->height - 1] = node;
}

/* The last node that starts at or before the address. Meaningless if anything was removed. */
static struct live_node *search(struct live_map *map, uint64_t address, uint64_t removals)
{
    struct live_node *found = NULL;
    link *links = map->first;
    for (size_t level = LIVE_MAP_LEVELS; level--;) {
        for (struct live_node *next;
             (next = links[level]) && next->start <= address && map->removals == removals;) {
            found = next;
            links = next->next;
        }
    }
    return found;
}

bool live_map_find(struct live_map *map, uint64_t address, struct live_match *match)
{
    while (map->first[0]) {
        uint64_t removals = map->removals;
        struct live_node *node = search(map, address, removals);
        if (node) {
            *match = (struct live_match){{{node->start, node->end}, {0}}, node, node->version};
            for (size_t i = 0; i < LIVE_VALUE_WORDS; i++)
                match->entry.value[i] = node->value[i];
        }
        if (map->removals == removals)
            return node && range_holds(match->entry.range, address);
    }
    return false;
}
