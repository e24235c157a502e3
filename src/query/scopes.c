/* Where DIEs are in the program, and which are at an address. */
#include "dwarf/functions.h"
#include "dwarf/globals.h"
#include "dwarf/location_list.h"
#include "dwarf/ranges.h"
#include "dwarf/split.h"
#include "dwarf/unit_map.h"
#include "dwarf/walk.h"
#include "module/debug_info.h"
#include "query/query.h"

static void visit_ranges(struct query *query, struct unit *unit, const struct code_attributes *code,
                         clew_range_visitor *visit, void *context)
{
    struct arena_mark mark = arena_mark(&query->work->scratch);
    struct vector ranges = vector_in(&query->work->scratch);
    ranges_collect(unit, code, &ranges, 0);
    const struct range_entry *entries = ranges.items;
    for (size_t i = 0; i < ranges.count && visit(context, entries[i].start, entries[i].end); i++)
        continue;
    arena_rewind(&query->work->scratch, mark);
}

void clew_attribute_ranges(const clew_attribute *list, clew_range_visitor *visit, void *context)
{
    struct query query;
    if (list->kind != CLEW_ATTRIBUTE_RANGE_LIST || !query_begin(&query, list->owner.dwarf))
        return;
    struct code_attributes code = {.ranges = stored_value(list)};
    visit_ranges(&query, list->owner.unit, &code, visit, context);
    query_end(&query);
}

void clew_die_ranges(clew_die die, clew_range_visitor *visit, void *context)
{
    struct query query;
    struct die own;
    if (!query_begin_at(&query, die, &own))
        return;
    struct code_attributes code = {0};
    struct attributes attributes = die_attributes(&own);
    for (struct attribute next; attributes_next(&attributes, &next);)
        take_code_attribute(&code, next.name, next.value);
    struct unit *unit = own.unit;
    if (unit->skeleton && own.offset == unit->root_offset)
        visit_ranges(&query, unit->skeleton, &unit->skeleton->code, visit, context);
    else
        visit_ranges(&query, unit, &code, visit, context);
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

struct scope_search {
    uint64_t address;
    clew_die candidate;
    clew_die innermost;
    size_t depth; /* of `innermost` */
};

static bool take_if_held(void *context, uint64_t start, uint64_t end)
{
    struct scope_search *search = context;
    if (range_holds((struct range){start, end}, search->address))
        search->innermost = search->candidate;
    return true;
}

static bool is_block(unsigned tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static bool consider_scope(void *context, clew_die die, size_t depth)
{
    struct scope_search *search = context;
    if (depth > 0 && depth <= search->depth)
        return false;
    search->candidate = die;
    if (is_block(die.tag) || die.tag == DW_TAG_inlined_subroutine)
        clew_die_ranges(die, take_if_held, search);
    if (dies_are_same(search->innermost, die))
        search->depth = depth;
    return true;
}

clew_die clew_dwarf_scope_at(clew_dwarf *dwarf, uint64_t address)
{
    struct place place = find_place(dwarf, address);
    struct scope_search search = {.address = place.address, .innermost = place.function};
    clew_die_walk(place.function, consider_scope, &search);
    return search.innermost;
}

static bool has_code(clew_die scope)
{
    return clew_die_own_attribute(scope, DW_AT_low_pc).kind ||
           clew_die_own_attribute(scope, DW_AT_ranges).kind;
}

static void add_variables(struct vector *dies, clew_die scope, unsigned depth)
{
    for (clew_die child = clew_die_child(scope); child.tag; child = clew_die_sibling(child)) {
        /* A block that claims no code of its own shares that of the scope around it. */
        bool is_transparent =
            child.tag == DW_TAG_GNU_formal_parameter_pack ||
            (is_block(child.tag) && !has_code(child) && (depth || has_code(scope)));
        if (is_transparent && depth < MOST_SCOPES)
            add_variables(dies, child, depth + 1);
        else if ((child.tag == DW_TAG_variable || child.tag == DW_TAG_formal_parameter) &&
                 !is_declaration(child))
            VECTOR_PUSH(dies, child);
    }
}

/* Adds those of the abstract scope for which this copy has no DIE, here or further in. */
static void add_lost_variables(struct vector *dies, clew_die scope)
{
    size_t own_end = dies->count;
    add_variables(dies, clew_die_own_attribute(scope, DW_AT_abstract_origin).die, 0);
    clew_die *items = dies->items;
    for (size_t own = 0; own < own_end; own++) {
        clew_die origin = clew_die_own_attribute(items[own], DW_AT_abstract_origin).die;
        size_t kept = own_end;
        for (size_t i = own_end; i < dies->count; i++) {
            if (!dies_are_same(items[i], origin))
                items[kept++] = items[i];
        }
        dies->count = kept;
    }
}

clew_dies *clew_scope_variables(clew_die scope)
{
    struct die_list *list = die_list_new();
    if (!list)
        return NULL;
    bool is_in_code = has_code(scope);
    for (; scope.tag; scope = is_block(scope.tag) ? clew_die_parent(scope) : (clew_die){0}) {
        if (is_in_code && is_block(scope.tag) && !has_code(scope))
            continue;
        add_variables(&list->dies, scope, 0);
        add_lost_variables(&list->dies, scope);
    }
    return die_list_finish(list);
}

void clew_attribute_locations(const clew_attribute *attribute, clew_expression_visitor *visit,
                              void *context)
{
    if (attribute->kind != CLEW_ATTRIBUTE_EXPRESSION &&
        attribute->kind != CLEW_ATTRIBUTE_LOCATION_LIST)
        return;
    struct location_list list = location_list_open(attribute->owner.unit, stored_value(attribute));
    for (struct location next; location_list_next(&list, &next);) {
        clew_expression expression = {next.expression.at, cursor_left(&next.expression),
                                      next.range.start, next.range.end};
        if (!visit(context, &expression))
            break;
    }
}

struct location_search {
    uint64_t address;
    clew_expression found;
};

/* A list's default holds only where no other entry does. */
static bool take_if_current(void *context, const clew_expression *expression)
{
    struct location_search *search = context;
    if (!range_holds((struct range){expression->start, expression->end}, search->address))
        return true;
    search->found = *expression;
    return expression->end == UINT64_MAX;
}

bool clew_attribute_location_at(const clew_attribute *attribute, uint64_t address,
                                clew_expression *expression)
{
    struct location_search search = {.address = address};
    clew_attribute_locations(attribute, take_if_current, &search);
    *expression = search.found;
    return expression->size != 0;
}
