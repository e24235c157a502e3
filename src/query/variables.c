/* The variables of a scope, and where each is. */
#include "dwarf/location_list.h"
#include "query/query.h"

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

/*
 * Of an abstract variable and its copy, keeps the copy, in the earlier place. gcc may put the copy
 * in another scope than its origin's.
 */
static void merge_copies(struct vector *dies)
{
    clew_die *items = dies->items;
    struct table copies = {0};
    for (size_t i = dies->count; i-- > 0;) { /* so that the innermost of several stays */
        clew_die origin = clew_die_own_attribute(items[i], DW_AT_abstract_origin).die;
        if (origin.tag)
            table_put(&copies, place_key(origin.unit, origin.offset), &items[i], dies->arena);
    }
    size_t kept = 0;
    for (size_t i = 0; i < dies->count; i++) {
        clew_die *copy = table_get(&copies, place_key(items[i].unit, items[i].offset));
        if (copy && copy > &items[i]) {
            items[i] = *copy;
            *copy = (clew_die){0};
        } else if (copy) {
            continue;
        }
        if (items[i].tag)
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
        add_variables(&list->dies, clew_die_own_attribute(scope, DW_AT_abstract_origin).die, 0);
    }
    merge_copies(&list->dies);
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
