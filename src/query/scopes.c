/* Where DIEs are in the program, and which are at an address. */
#include "dwarf/functions.h"
#include "dwarf/globals.h"
#include "dwarf/ranges.h"
#include "dwarf/split.h"
#include "dwarf/unit_map.h"
#include "module/debug_info.h"
#include "query/scope_map.h"

static void visit_ranges(struct query *query, struct unit *unit, uint64_t die_offset,
                         const struct code_attributes *code, clew_range_visitor *visit,
                         void *context)
{
    struct vector ranges = vector_in(&query->work->scratch);
    ranges_collect(unit, die_offset, code, &ranges);
    const struct range_entry *entries = ranges.items;
    for (size_t i = 0; i < ranges.count && visit(context, entries[i].start, entries[i].end); i++)
        continue;
}

void clew_attribute_ranges(const clew_attribute *list, clew_range_visitor *visit, void *context)
{
    struct query query;
    if (list->kind != CLEW_ATTRIBUTE_RANGE_LIST || !query_begin(&query, list->owner.dwarf))
        return;
    struct code_attributes code = {.ranges = stored_value(list)};
    visit_ranges(&query, list->owner.unit, list->owner.offset, &code, visit, context);
    query_end(&query);
}

void clew_die_ranges(clew_die die, clew_range_visitor *visit, void *context)
{
    struct query query;
    struct die own;
    if (!query_begin_at(&query, die, &own))
        return;
    struct code_attributes code = die_code_attributes(&own);
    struct unit *unit = own.unit;
    if (unit->skeleton && own.offset == unit->root_offset)
        visit_ranges(&query, unit->skeleton, own.offset, &unit->skeleton->code, visit, context);
    else
        visit_ranges(&query, unit, own.offset, &code, visit, context);
    query_end(&query);
}

static bool take_first_start(void *start, uint64_t range_start, uint64_t range_end)
{
    *(struct range *)start = (struct range){range_start, range_end};
    return false;
}

static bool variable_address(clew_die variable, uint64_t *address)
{
    struct query query;
    struct die die;
    if (!query_begin_at(&query, variable, &die))
        return false;
    *address = fixed_address(&die);
    query_end(&query);
    return *address != 0 && *address < all_ones(die.unit->encoding.address_size) - 1;
}

bool clew_die_address(clew_die die, uint64_t *address)
{
    if (die.tag == DW_TAG_variable)
        return variable_address(die, address);
    struct range first = {0};
    clew_die_ranges(die, take_first_start, &first);
    clew_attribute entry = clew_die_own_attribute(die, first.end ? DW_AT_entry_pc : DW_AT_low_pc);
    if (entry.kind != CLEW_ATTRIBUTE_ADDRESS) {
        *address = first.start + (is_constant(&entry) ? entry.number : 0);
        return first.end != 0;
    }
    *address = entry.number;
    return dwarf_is_live_code(unit_home(die.unit)->dwarf, entry.number);
}

bool clew_dwarf_address_of(clew_dwarf *dwarf, const char *name, uint64_t *address)
{
    static const unsigned tags[] = {DW_TAG_subprogram, DW_TAG_variable};
    clew_search search = {
        .name = name, .tags = tags, .tag_count = COUNT_OF(tags), .placed_only = true};
    return clew_die_address(clew_dwarf_find_first(dwarf, &search), address);
}

struct place {
    uint64_t address;
    clew_die unit;
    clew_die function;
};

static clew_die function_in(struct query *query, struct unit *unit, uint64_t address)
{
    /* A nested function may lie inside the range of the one around it, so look everywhere. */
    const struct function_index *index = unit_functions(unit, SEARCH_EVERYWHERE, query->work);
    const struct range_entry *range = index ? range_map_find(&index->ranges, address) : NULL;
    return range ? public_die_at(query, unit, index->functions[range->value].die_offset)
                 : (clew_die){0};
}

static void search_map(struct query *query, const struct unit_map *map, struct place *place)
{
    for (const struct range_entry *range = range_map_find(&map->ranges, place->address);
         range && !place->function.tag;
         range = range_map_next(&map->ranges, range, place->address)) {
        struct unit *unit = unit_map_open(query->dwarf->main, map, range, query->work);
        if (!unit)
            continue;
        unit = unit_with_dies(unit, query->work);
        place->function = function_in(query, unit, place->address);
        if (place->function.tag || !place->unit.tag)
            place->unit = public_die_at(query, unit, unit->root_offset);
    }
}

static struct place find_place(clew_dwarf *dwarf, uint64_t address)
{
    struct place place = {0};
    struct query query;
    if (!query_begin(&query, dwarf))
        return place;
    place.address = module_place_address(dwarf->module, address, query.work);
    search_map(&query, dwarf_listed_units(dwarf->main, query.work), &place);
    if (!place.unit.tag)
        search_map(&query, dwarf_unlisted_units(dwarf->main, query.work), &place);
    query_end(&query);
    return place;
}

clew_die clew_dwarf_unit_at(clew_dwarf *dwarf, uint64_t address)
{
    return find_place(dwarf, address).unit;
}

clew_die clew_dwarf_function_at(clew_dwarf *dwarf, uint64_t address)
{
    return find_place(dwarf, address).function;
}

clew_die clew_dwarf_scope_at(clew_dwarf *dwarf, uint64_t address)
{
    struct place place = find_place(dwarf, address);
    struct query query;
    struct die function;
    if (!query_begin_at(&query, place.function, &function))
        return (clew_die){0};
    uint64_t offset = innermost_scope(&query, &function, place.address);
    query_end(&query);
    return loaded_public_die_at(dwarf, function.unit, offset);
}
