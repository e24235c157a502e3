#include "query/scope_map.h"

#include "dwarf/ranges.h"
#include "dwarf/walk.h"

/* They are in the order of their DIEs, and the first is the function. */
struct code_scope {
    uint64_t die_offset;
    size_t depth;
    size_t outer;
    size_t end; /* the first scope that is not inside this one */
};

struct scope_map {
    struct once once;
    const struct code_scope *scopes;
    struct range_map ranges; /* values index `scopes` */
};

static void add_ranges(struct vector *ranges, const struct die *scope, size_t index)
{
    struct code_attributes code = die_code_attributes(scope);
    size_t first = ranges->count;
    ranges_collect(scope->unit, scope->offset, &code, ranges);
    for (size_t i = first; i < ranges->count; i++)
        ((struct range_entry *)ranges->items)[i].value = (uint32_t)index;
}

static void build_map(struct scope_map *map, const struct die *function, struct workspace *work)
{
    struct vector scopes = vector_in(&work->scratch);
    struct vector ranges = vector_in(&work->scratch);
    size_t open = 0;
    for (struct walk walk = walk_from(function->unit, function->offset); walk_next(&walk);
         walk_skip_values(&walk)) {
        for (struct code_scope *items = scopes.items; open && items[open].depth >= walk.depth;
             open = items[open].outer)
            items[open].end = scopes.count;
        struct die die = walk_die(&walk);
        uint16_t tag = die.abbreviation->tag;
        if (walk.depth > 0 && !is_block_tag(tag) && tag != DW_TAG_inlined_subroutine)
            continue;
        struct code_scope scope = {die.offset, walk.depth, open, SIZE_MAX};
        open = scopes.count;
        if (!VECTOR_PUSH(&scopes, scope))
            return;
        if (open)
            add_ranges(&ranges, &die, open);
    }
    if ((map->scopes = VECTOR_FREEZE(&scopes, struct code_scope, &work->keep)))
        map->ranges = range_map_build(&ranges, FIRST_ADDED_WINS, work);
}

static const struct scope_map *map_of(struct query *query, const struct die *function)
{
    clew_dwarf *dwarf = query->dwarf;
    uint64_t key = place_key(function->unit, function->offset);
    lock_acquire(&dwarf->lock);
    struct scope_map *map = table_get(&dwarf->scope_maps, key);
    if (!map && (map = ARENA_NEW(&query->work->keep, struct scope_map)))
        table_put(&dwarf->scope_maps, key, map, &query->work->keep);
    lock_release(&dwarf->lock);
    if (map && once_begin(&map->once)) {
        build_map(map, function, query->work);
        once_end(&map->once);
    }
    return map && map->scopes ? map : NULL;
}

uint64_t innermost_scope(struct query *query, const struct die *function, uint64_t address)
{
    const struct scope_map *map = map_of(query, function);
    if (!map)
        return function->offset;
    struct vector holders = vector_in(&query->work->scratch);
    for (const struct range_entry *range = range_map_find(&map->ranges, address); range;
         range = range_map_next(&map->ranges, range, address)) {
        uint64_t index = range->value;
        VECTOR_PUSH(&holders, index);
    }
    sort_by_key(holders.items, holders.count, sizeof(uint64_t), holders.arena);

    /* Compilers let siblings overlap, and then the first one wins. */
    const struct code_scope *innermost = &map->scopes[0];
    const uint64_t *indices = holders.items;
    for (size_t i = 0; i < holders.count && indices[i] < innermost->end; i++)
        innermost = &map->scopes[indices[i]];
    return innermost->die_offset;
}
