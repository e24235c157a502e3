/* Moving among DIEs. */
#include "dwarf/families.h"
#include "dwarf/walk.h"
#include "query/query.h"

static clew_die die_starting_at(struct query *query, struct unit *unit, uint64_t offset)
{
    if (!unit || offset < unit->offset || offset >= unit->end || !unit_load(unit, query->work))
        return (clew_die){0};
    if (offset == unit->offset)
        offset = unit->root_offset;
    struct walk walk = walk_from(unit, unit->root_offset);
    for (; walk_next(&walk) && walk_offset(&walk) <= offset; walk_skip_values(&walk)) {
        if (walk_offset(&walk) == offset)
            return public_die_at(query, unit, offset);
    }
    return (clew_die){0};
}

clew_die clew_dwarf_die_at(clew_dwarf *dwarf, uint64_t offset)
{
    struct query query;
    if (!query_begin(&query, dwarf))
        return (clew_die){0};
    struct unit *unit = dwarf->main->is_split ? NULL : unit_around(dwarf->main, offset, query.work);
    clew_die die = die_starting_at(&query, unit, offset);
    for (size_t i = 0; !die.tag && query_unit(&query, i, &unit); i++)
        die = die_starting_at(&query, unit, offset);
    query_end(&query);
    return die;
}

/* The entry after the DIE's values, or after its children too. */
static clew_die entry_after(clew_die from, bool passes_children)
{
    struct walk walk = walk_from(from.unit, from.offset);
    while (walk_next(&walk)) {
        walk_skip_values(&walk);
        if (!passes_children)
            break;
        walk_jump_children(&walk);
    }
    if (walk.cursor.failed)
        return (clew_die){0};
    return loaded_public_die_at(from.dwarf, from.unit, unit_offset_of(from.unit, walk.cursor.at));
}

clew_die clew_die_child(clew_die die)
{
    return die.has_children ? entry_after(die, false) : (clew_die){0};
}

clew_die clew_die_sibling(clew_die die)
{
    const struct unit *unit = die.unit;
    return die.tag && die.offset != unit->root_offset ? entry_after(die, true) : (clew_die){0};
}

clew_die clew_die_parent(clew_die die)
{
    struct query query;
    if (!query_begin(&query, die.dwarf))
        return (clew_die){0};
    uint64_t offset = families_parent(unit_families(die.unit, query.work), die.offset);
    query_end(&query);
    return offset == NO_OFFSET ? (clew_die){0} : loaded_public_die_at(die.dwarf, die.unit, offset);
}

/* It stays a DIE ahead of the visitor: to pass one on as soon as it is stored stalls the CPU. */
bool clew_die_walk(clew_die die, clew_die_visitor *visit, void *context)
{
    if (!die.tag)
        return true;
    struct walk walk = walk_from(die.unit, die.offset);
    clew_die dies[2] = {die, die};
    for (bool has_next = walk_next(&walk), turn = false; has_next; turn = !turn) {
        size_t depth = walk.depth;
        walk_skip_values(&walk);
        has_next = walk_next(&walk);
        if (has_next) {
            struct die next = walk_die(&walk);
            dies[!turn] = public_die(die.dwarf, &next);
        }
        if (!visit(context, dies[turn], depth))
            return false;
    }
    return true;
}
