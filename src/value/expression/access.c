/* Members, elements, slices and pointees. */
#include "dwarf/constants.h"
#include "value/expression/interpreter.h"
#include "value/number.h"

#define MOST_EMBEDDED 64

clew_value *decay(clew_value *value)
{
    uint64_t address;
    clew_value_kind kind = value ? value->type->kind : CLEW_KIND_VOID;
    if ((kind != CLEW_KIND_ARRAY && kind != CLEW_KIND_FUNCTION) ||
        !clew_value_address(value, &address))
        return value;
    clew_target *target = value->target;
    struct type *pointee = kind == CLEW_KIND_ARRAY ? type_target(target, value->type) : value->type;
    return value_from_integer(target, type_pointer_to(target, pointee), address);
}

clew_value *dereference(struct interpreter *run, clew_value *value)
{
    struct number address;
    clew_value *pointee;
    switch (clew_value_kind_of(value)) {
    case CLEW_KIND_FUNCTION:
        return value;
    case CLEW_KIND_ARRAY:
        return clew_value_element(value, 0);
    case CLEW_KIND_INTEGER: /* as in gdb */
        return read_number(run, value, &address)
                   ? value_at(run->target, type_basic(run->target, BASIC_INT),
                              (uint64_t)address.bits)
                   : NULL;
    case CLEW_KIND_HOLDER:
        pointee = clew_value_pointee(value);
        return pointee ? pointee : REFUSE(run, "The % holds nothing.", clew_value_type_name(value));
    default:
        pointee = clew_value_pointee(value);
        return pointee ? pointee
                       : REFUSE(run, "A value of type % cannot be dereferenced.",
                                clew_value_type_name(value));
    }
}

bool leads_on(const clew_value *value)
{
    clew_value_kind kind = clew_value_kind_of(value);
    return kind_is_address(kind) || kind == CLEW_KIND_HOLDER;
}

/* Go promotes the fields of embedded structs, the shallowest first. */
static clew_value *find_embedded(struct interpreter *run, clew_value *record, const char *name)
{
    clew_value *queue[MOST_EMBEDDED] = {record};
    for (size_t next = 0, count = 1; next < count; next++) {
        record = queue[next];
        clew_value *found = value_field(record, name);
        if (found)
            return found;
        const struct members *members = type_members(run->target, record->type);
        for (size_t i = 0; i < members->count && count < MOST_EMBEDDED; i++) {
            if (!clew_die_own_attribute(members->items[i].die, DW_AT_GO_embedded_field).number)
                continue;
            clew_value *field = value_member(record, &members->items[i]);
            queue[count] =
                clew_value_kind_of(field) == CLEW_KIND_POINTER ? value_dereference(field) : field;
            count += clew_value_kind_of(queue[count]) == CLEW_KIND_STRUCT;
        }
    }
    return NULL;
}

static clew_value *find_member(struct interpreter *run, clew_value *value, const char *name)
{
    /* Rust's tuples have fields `__0`, `__1` and so on. */
    const char *stored =
        is_digit(name[0]) ? ARENA_CONCAT(value_arena(run->target), "__", name) : name;
    if (value->type->kind == CLEW_KIND_ARRAY)
        value = clew_value_element(value, 0);
    for (int i = 0; stored && value && i < MOST_INDIRECTIONS; i++) {
        clew_value *member = clew_value_member(value, stored);
        if (!member && value->type->language == &language_go &&
            value->type->kind == CLEW_KIND_STRUCT)
            member = find_embedded(run, value, name);
        if (member || !leads_on(value))
            return member;
        value = clew_value_pointee(value);
    }
    return NULL;
}

/* `object.Base::name`, for a member that a derived class hides. */
static clew_value *find_in_base(struct interpreter *run, clew_value *value, const char *name)
{
    const char *last = strrchr(name, ':') + 1;
    struct span class = {(const uint8_t *)name, (size_t)(last - name) - strlen("::")};
    const char *class_name = arena_string(value_arena(run->target), class);
    struct type *base = class_name ? find_type(run, class_name) : NULL;
    for (int i = 0; leads_on(value) && i < MOST_INDIRECTIONS; i++)
        value = clew_value_pointee(value);
    return base ? value_field(convert(run, value, base, CAST_DYNAMIC), last) : NULL;
}

clew_value *evaluate_member(struct interpreter *run, const struct node *node)
{
    const char *global = name_in_package(run, node);
    if (global)
        return evaluate_name(run, global);
    clew_value *value = evaluate_referent(run, node->a);
    if (!value)
        return NULL;
    clew_value *member =
        (strstr(node->text, "::") ? find_in_base : find_member)(run, value, node->text);
    if (member)
        return member;
    if (clew_value_kind_of(value) == CLEW_KIND_HOLDER && !dereference(run, value))
        return NULL;
    return REFUSE(run, "There is no member named % in %.", node->text, clew_value_type_name(value));
}

bool is_container(const clew_value *value)
{
    clew_value_kind kind = clew_value_kind_of(value);
    return kind == CLEW_KIND_ARRAY || kind == CLEW_KIND_STRING || kind == CLEW_KIND_SEQUENCE ||
           kind == CLEW_KIND_MAP;
}

clew_value *container_behind(clew_value *value)
{
    clew_value *inner = value;
    for (int i = 0; leads_on(inner) && i < MOST_INDIRECTIONS; i++)
        inner = clew_value_pointee(inner);
    return is_container(inner) ? inner : value;
}

/* Go and Rust index a container through a pointer to it. */
static clew_value *evaluate_container(struct interpreter *run, const struct node *node)
{
    clew_value *value = evaluate_referent(run, node);
    return follows_c(run) ? value : container_behind(value);
}

clew_value *as_array(clew_value *value)
{
    const struct view *view = value->type->view;
    if (view)
        return view->as_array ? view->as_array(value) : NULL;
    return value->type->kind == CLEW_KIND_ARRAY ? value : NULL;
}

bool read_length(struct interpreter *run, clew_value *value, uint64_t *length)
{
    if (!(value = container_behind(value)))
        return false;
    if (!is_container(value))
        return REFUSE(run, "A value of type % has no length.", clew_value_type_name(value));
    const struct view *view = value->type->view;
    clew_value *array = as_array(value);
    *length = array ? array->type->length : 0;
    bool is_known = array != NULL;
    if (!is_known && view->count) {
        is_known = view->count(value, length);
    } else if (!is_known && view->each_child) { /* a list or a tuple has to be walked */
        is_known = clew_value_state_of(value) == CLEW_VALUE_PRESENT;
        *length = clew_value_child_count(value);
    }
    return is_known || run->wants_only_type || refuse_absent(run, value);
}

static void *refuse_index(struct interpreter *run, int64_t index, uint64_t length)
{
    char buffers[2][24];
    struct writer first = writer_to_string(buffers[0], sizeof buffers[0]);
    struct writer second = writer_to_string(buffers[1], sizeof buffers[1]);
    write_signed(&first, index);
    write_decimal(&second, length);
    return REFUSE(run, "Index % is out of range for a length of %.", writer_string(&first),
                  writer_string(&second));
}

static clew_value *look_up(struct interpreter *run, clew_value *map, const struct node *key_node)
{
    uint64_t length = 0;
    clew_value *key = evaluate_referent(run, key_node);
    if (!key || !read_length(run, map, &length))
        return NULL;
    clew_value *found = clew_value_look_up(map, key);
    return found ? found : REFUSE(run, "The map has no key %.", clew_value_format(key, NULL));
}

clew_value *evaluate_subscript(struct interpreter *run, const struct node *node)
{
    clew_value *value = evaluate_container(run, node->a);
    clew_value_kind kind = clew_value_kind_of(value);
    if (kind == CLEW_KIND_MAP)
        return look_up(run, value, node->b);
    int64_t index;
    if (!value || !evaluate_index(run, node->b, &index))
        return NULL;
    /* C's arrays are often longer than they say, and only memory has more than that to give. */
    uint64_t length = 0;
    uint64_t address;
    bool is_open = kind == CLEW_KIND_ARRAY && follows_c(run) && clew_value_address(value, &address);
    if (kind == CLEW_KIND_ARRAY && !value->type->has_length)
        return clew_value_element(value, index);
    if (is_container(value) && !is_open) {
        if (!read_length(run, value, &length))
            return NULL;
        if ((uint64_t)index >= length) {
            clew_value *array = run->wants_only_type ? as_array(value) : NULL;
            return array ? value_missing(run->target, type_target(run->target, array->type),
                                         CLEW_VALUE_UNAVAILABLE)
                         : refuse_index(run, index, length);
        }
    }
    clew_value *element = clew_value_element(value, index);
    return element
               ? element
               : REFUSE(run, "A value of type % cannot be indexed.", clew_value_type_name(value));
}

/* Go's string and slice are a pointer, a length, and for a slice a capacity. */
static clew_value *go_header(clew_value *model, const uint64_t words[3])
{
    uint8_t bytes[3 * sizeof *words];
    for (size_t i = 0; i < 3; i++)
        store_integer(model->target, bytes + i * sizeof *words, sizeof *words, words[i]);
    return value_from_bytes(model->target, model->type,
                            (struct span){bytes, min_u64(model->type->size, sizeof bytes)});
}

static clew_value *repeated(struct interpreter *run, clew_value *first, uint64_t count)
{
    uint64_t address;
    if (first && (!clew_value_address(first, &address) || first->bit_size))
        return refuse(run, "Only a value in memory can start an array.");
    return first ? value_at(run->target, array_type(run, first->type, count), address) : NULL;
}

static bool evaluate_bounds(struct interpreter *run, const struct node *node, uint64_t length,
                            uint64_t capacity, uint64_t bounds[2])
{
    int64_t low = 0;
    int64_t high = (int64_t)length;
    if ((node->b && !evaluate_index(run, node->b, &low)) ||
        (node->c && !evaluate_index(run, node->c, &high)))
        return false;
    if ((uint64_t)high > capacity)
        return refuse_index(run, high, length);
    if (low < 0 || low > high)
        return refuse_index(run, low, (uint64_t)high);
    bounds[0] = (uint64_t)low;
    bounds[1] = (uint64_t)high;
    return true;
}

clew_value *evaluate_slice(struct interpreter *run, const struct node *node)
{
    clew_value *value = evaluate_container(run, node->a);
    uint64_t bounds[2] = {0};
    if (clew_value_kind_of(value) == CLEW_KIND_POINTER && node->c) {
        return dereference(run, value) && evaluate_bounds(run, node, 0, INT64_MAX, bounds)
                   ? repeated(run, clew_value_element(value, (int64_t)bounds[0]),
                              bounds[1] - bounds[0])
                   : NULL;
    }
    uint64_t length = 0;
    if (!read_length(run, value, &length))
        return NULL;
    clew_value *array = as_array(value);
    struct type *element = array ? type_target(run->target, array->type) : NULL;
    if (!element)
        return REFUSE(run, "A value of type % cannot be sliced.", clew_value_type_name(value));
    bool has_header = array != value && value->type->language == &language_go;
    uint64_t capacity;
    if (!has_header || !value_field_word(value, "cap", &capacity))
        capacity = length;
    if (!evaluate_bounds(run, node, length, capacity, bounds))
        return NULL;
    uint64_t skipped = bounds[0] * element->size;
    uint64_t count = bounds[1] - bounds[0];
    return has_header ? go_header(value, (uint64_t[]){array->address + skipped, count,
                                                      capacity - bounds[0]})
                      : value_part(array, array_type(run, element, count), skipped);
}

clew_value *evaluate_repeat(struct interpreter *run, const struct node *node)
{
    clew_value *first = evaluate_referent(run, node->a);
    int64_t count;
    if (!first || !evaluate_index(run, node->b, &count))
        return NULL;
    return count > 0 ? repeated(run, first, (uint64_t)count)
                     : refuse(run, "The count after @ must be positive.");
}
