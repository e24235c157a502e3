#include "dwarf/families.h"

#include "base/sort.h"
#include "dwarf/walk.h"

/*
 * The DIEs from `start` up to the next run have one parent. A run starts wherever the depth
 * changes, so one search finds a parent however deep the tree is.
 */
struct sibling_run {
    uint64_t start;
    uint64_t parent;
};

struct families families_read(struct unit *unit, struct arena *arena)
{
    struct vector runs = vector_in(arena);
    struct vector ancestors = vector_in(arena); /* of uint64_t, by depth */
    size_t depth = 0;
    for (struct walk walk = walk_from(unit, unit->root_offset); walk_next(&walk);
         walk_skip_values(&walk)) {
        uint64_t offset = walk_offset(&walk);
        if (walk.depth != depth) {
            depth = walk.depth;
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the root has been pushed */
            struct sibling_run run = {offset, ((uint64_t *)ancestors.items)[depth - 1]};
            if (!VECTOR_PUSH(&runs, run))
                return (struct families){0};
        }
        ancestors.count = depth;
        if (walk.abbreviation->has_children && !VECTOR_PUSH(&ancestors, offset))
            return (struct families){0};
    }
    return (struct families){runs.items, runs.count};
}

const struct families *unit_families(struct unit *unit, struct workspace *work)
{
    if (once_begin(&unit->families_once)) {
        struct arena_mark mark = arena_mark(&work->scratch);
        struct families found = families_read(unit, &work->scratch);
        found.runs = arena_copy(&work->keep, found.runs, found.count * sizeof *found.runs);
        if (found.runs)
            unit->families = found;
        arena_rewind(&work->scratch, mark);
        once_end(&unit->families_once);
    }
    return &unit->families;
}

uint64_t families_parent(const struct families *families, uint64_t offset)
{
    size_t count = count_at_most(families->runs, families->count, sizeof *families->runs, offset);
    return count ? families->runs[count - 1].parent : NO_OFFSET;
}
