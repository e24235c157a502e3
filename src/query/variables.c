/* The variables of a scope, and where each is. */
#include "dwarf/location_list.h"
#include "query/query.h"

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
            (is_block_tag(child.tag) && !has_code(child) && (depth || has_code(scope)));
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
    struct table copied = {0};
    for (size_t i = 0; i < own_end && own_end < dies->count; i++) {
        clew_die origin = clew_die_own_attribute(items[i], DW_AT_abstract_origin).die;
        table_put(&copied, place_key(origin.unit, origin.offset), items, dies->arena);
    }
    size_t kept = own_end;
    for (size_t i = own_end; i < dies->count; i++) {
        if (!table_get(&copied, place_key(items[i].unit, items[i].offset)))
            items[kept++] = items[i];
    }
    dies->count = kept;
}

clew_dies *clew_scope_variables(clew_die scope)
{
    struct die_list *list = die_list_new();
    if (!list)
        return NULL;
    bool is_in_code = has_code(scope);
    for (; scope.tag; scope = is_block_tag(scope.tag) ? clew_die_parent(scope) : (clew_die){0}) {
        if (is_in_code && is_block_tag(scope.tag) && !has_code(scope))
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
    location_list_close(&list, attribute->owner.offset);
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
