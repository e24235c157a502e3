/* One view of all that is inside a value. */
#include "value/language.h"

#define LONGEST_KEY_NAME 80

bool visit_item(struct visit *visit, clew_target *target, struct type *type, uint64_t address,
                const char *key_name, const char *value_name)
{
    if (visit->skipped)
        return visit_child(visit, (clew_child){0});
    clew_mark mark = clew_target_mark(target);
    clew_value *item = value_at(target, type, address);
    clew_child child = {.value = item};
    if (key_name)
        child = (clew_child){.key = value_field(item, key_name),
                             .value = value_field(item, value_name)};
    bool goes_on = visit_child(visit, child);
    if (goes_on && visit->keeps_none)
        clew_target_release(target, mark);
    return goes_on;
}

static void each_element(clew_value *array, struct visit *visit)
{
    uint64_t first = visit->skipped;
    visit->skipped = 0;
    struct type *element = array ? type_target(array->target, array->type) : NULL;
    for (uint64_t i = first; element && i < array->type->length; i++) {
        if (!visit_child(visit,
                         (clew_child){.value = value_part(array, element, i * element->size)}))
            break;
    }
}

/* Static members belong to no one object, and finding them can take a search of all modules. */
static void each_member(clew_value *record, struct visit *visit)
{
    const struct members *members = type_members(record->target, record->type);
    for (struct member *member = members->items; member < members->items + members->count;
         member++) {
        if (member->stated.is_static)
            continue;
        clew_child child = {member->stated.name ? member->stated.name : "",
                            .value = value_member(record, member)};
        if (member->stated.is_base)
            child.name = clew_value_type_name(child.value);
        if (!visit_child(visit, child))
            break;
    }
}

/* What a pointer or holder leads to, unless that is nothing. */
static clew_value *led_to(clew_value *value)
{
    uint64_t address;
    if (!value->type->view && value_word(value, &address) && !address)
        return NULL;
    clew_value *pointee = clew_value_dynamic(clew_value_pointee(value));
    return clew_value_kind_of(pointee) == CLEW_KIND_FUNCTION ? NULL : pointee;
}

void value_each_stored_child(clew_value *value, struct visit *visit)
{
    if (value->type->kind == CLEW_KIND_ARRAY)
        each_element(value, visit);
    else if (kind_is_record(value->type->kind))
        each_member(value, visit);
}

void value_each_child(clew_value *value, struct visit *visit)
{
    if (!value)
        return;
    const struct view *view = value->type->view;
    if (view && view->as_array)
        each_element(view->as_array(value), visit);
    else if (view && view->each_child)
        view->each_child(value, visit);
    else if (view ? view->content != NULL : kind_is_address(value->type->kind))
        visit_child(visit, (clew_child){"*", .value = led_to(value)});
    else
        value_each_stored_child(value, visit);
}

/* An editor shows the parts of what a pointer leads to right under the pointer. */
static clew_value *opened(clew_value *value)
{
    if (clew_value_kind_of(value) == CLEW_KIND_REFERENCE)
        value = clew_value_dynamic(value_referent(value));
    clew_value_kind kind = clew_value_kind_of(value);
    if (kind == CLEW_KIND_POINTER || (kind == CLEW_KIND_HOLDER && !value->type->view->each_child)) {
        clew_value *pointee = led_to(value);
        kind = clew_value_kind_of(pointee);
        value = kind >= CLEW_KIND_ARRAY && kind != CLEW_KIND_STRING ? pointee : value;
    }
    return clew_value_kind_of(value) == CLEW_KIND_STRING || clew_value_state_of(value) ? NULL
                                                                                       : value;
}

static bool count_child(void *count, clew_child child)
{
    (void)child;
    return ++*(uint64_t *)count < MOST_LINKS;
}

uint64_t clew_value_child_count(clew_value *value)
{
    uint64_t count = 0;
    if (!(value = opened(value)))
        return 0;
    const struct view *view = value->type->view;
    if (view && view->count)
        return view->count(value, &count) ? count : 0;
    clew_value *array = view && view->as_array ? view->as_array(value) : value;
    if (array && array->type->kind == CLEW_KIND_ARRAY)
        return array->type->length;
    value_each_child(
        value, &(struct visit){.keeps_none = true, .visitor = count_child, .context = &count});
    return count;
}

struct page {
    clew_child *children;
    size_t capacity;
    size_t count;
    uint64_t first;
};

static const char *name_in_brackets(clew_child child, uint64_t index)
{
    struct arena *arena = value_arena(child.value->target);
    char number[24];
    struct writer writer = writer_to_string(number, sizeof number);
    write_decimal(&writer, index);
    const char *inside =
        child.key
            ? clew_value_format(child.key, &(clew_print_options){.most_bytes = LONGEST_KEY_NAME})
            : writer_string(&writer);
    return inside ? ARENA_CONCAT(arena, "[", inside, "]") : NULL;
}

static bool add_to_page(void *context, clew_child child)
{
    struct page *page = context;
    if (!child.name && !(child.name = name_in_brackets(child, page->first + page->count)))
        return false;
    page->children[page->count++] = child;
    return page->count < page->capacity;
}

size_t clew_value_children(clew_value *value, uint64_t first, clew_child *children, size_t capacity)
{
    struct page page = {children, capacity, 0, first};
    if (capacity)
        value_each_child(
            opened(value),
            &(struct visit){.skipped = first, .visitor = add_to_page, .context = &page});
    return page.count;
}
