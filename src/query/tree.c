/* Moving among DIEs. */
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
    struct query query;
    if (!query_begin(&query, from.dwarf))
        return (clew_die){0};
    struct walk walk = walk_from(from.unit, from.offset);
    while (walk_next(&walk)) {
        walk_skip_values(&walk);
        if (!passes_children)
            break;
        walk_jump_children(&walk);
    }
    clew_die next = {0};
    if (!walk.cursor.failed)
        next = public_die_at(&query, from.unit, unit_offset_of(from.unit, walk.cursor.at));
    query_end(&query);
    return next;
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

static struct range_map map_families(struct unit *unit, struct workspace *work)
{
    struct vector families = vector_in(&work->scratch);
    struct vector open = vector_in(&work->scratch); /* indices of `families`, by depth */
    for (struct walk walk = walk_from(unit, unit->root_offset);
         walk_next(&walk) && !work->scratch.exhausted; walk_skip_values(&walk)) {
        struct range_entry *entries = families.items;
        while (open.count > walk.depth)
            entries[((size_t *)open.items)[--open.count]].end = walk_offset(&walk);
        if (walk.abbreviation->has_children && VECTOR_PUSH(&open, families.count))
            range_map_add(&families, (struct range){walk_offset(&walk) + 1, unit->end + 1}, 0);
    }
    return range_map_build(&families, LAST_ADDED_WINS, work);
}

clew_die clew_die_parent(clew_die die)
{
    struct query query;
    struct unit *unit = die.unit;
    if (!query_begin(&query, die.dwarf))
        return (clew_die){0};
    if (once_begin(&unit->families_once)) {
        unit->families = map_families(unit, query.work);
        once_end(&unit->families_once);
    }
    const struct range_entry *family = range_map_find(&unit->families, die.offset);
    clew_die parent = family ? public_die_at(&query, unit, family->start - 1) : (clew_die){0};
    query_end(&query);
    return parent;
}

bool clew_die_walk(clew_die die, clew_die_visitor *visit, void *context)
{
    if (!die.tag)
        return true;
    for (struct walk walk = walk_from(die.unit, die.offset); walk_next(&walk);
         walk_skip_values(&walk)) {
        struct die next = walk_die(&walk);
        if (!visit(context, public_die(die.dwarf, &next), walk.depth))
            return false;
    }
    return true;
}

/* The DIE that stands where the source declared it. */
static clew_die declared_at(clew_die die)
{
    for (int i = 0; i < MOST_ORIGINS; i++) {
        clew_die origin = clew_die_own_attribute(die, DW_AT_abstract_origin).die;
        if (!origin.tag)
            origin = clew_die_own_attribute(die, DW_AT_specification).die;
        if (!origin.tag)
            origin = clew_die_own_attribute(die, DW_AT_signature).die;
        if (!origin.tag)
            break;
        die = origin;
    }
    return die;
}

static bool qualifies_names(clew_die scope)
{
    switch (scope.tag) {
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_interface_type:
        return true;
    case DW_TAG_enumeration_type:
        return clew_die_own_attribute(scope, DW_AT_enum_class).number != 0;
    default:
        return false;
    }
}

clew_die qualifier_of(clew_die die)
{
    clew_die scope = clew_die_parent(declared_at(die));
    if (scope.tag == DW_TAG_enumeration_type && !qualifies_names(scope))
        scope = clew_die_parent(declared_at(scope));
    return qualifies_names(scope) ? scope : (clew_die){0};
}

void write_qualified_name(struct writer *writer, clew_die die)
{
    const char *names[MOST_SCOPES];
    size_t count = 0;
    for (; die.tag && count < MOST_SCOPES; die = qualifier_of(die)) {
        const char *name = clew_die_name(die);
        const char *instead = die.tag == DW_TAG_namespace ? "(anonymous namespace)" : "(anonymous)";
        names[count++] = name ? name : instead;
    }
    while (count) {
        write_string(writer, names[--count]);
        write_string(writer, count ? "::" : "");
    }
}

bool clew_die_write_qualified_name(clew_die die, clew_write_function *sink, void *context)
{
    struct sink_writer out;
    write_qualified_name(sink_writer_open(&out, sink, context), die);
    return writer_flush(&out.writer);
}
