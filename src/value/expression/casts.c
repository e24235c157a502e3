/* Conversions, and Go's type assertions. */
#include "value/expression/interpreter.h"

/* Bases that one search looks at. Damaged DWARF can make a class its own base. */
#define MOST_BASES 256

static const char *spelled(struct interpreter *run, struct type *type)
{
    return clew_value_type_name(value_missing(run->target, type, CLEW_VALUE_UNAVAILABLE));
}

/* Each unit has its own DIE for a class. */
static bool is_same_record(struct interpreter *run, struct type *a, struct type *b)
{
    if (a->bare == b->bare)
        return true;
    if (a->size != b->size || !kind_is_record(b->kind) || strcmp(a->name, b->name) != 0)
        return false;
    const char *first = spelled(run, a->bare);
    const char *second = spelled(run, b->bare);
    return first && second && strcmp(first, second) == 0;
}

/* The part of `object` that is of that class, or NULL. */
static clew_value *find_base(struct interpreter *run, clew_value *object, struct type *base,
                             unsigned *budget)
{
    if (!object || !kind_is_record(object->type->kind) || *budget == 0)
        return NULL;
    --*budget;
    if (is_same_record(run, object->type, base))
        return object;
    const struct members *members = type_members(run->target, object->type);
    clew_value *found = NULL;
    for (size_t i = 0; i < members->count && !found; i++) {
        if (members->items[i].stated.is_base)
            found = find_base(run, value_member(object, &members->items[i]), base, budget);
    }
    return found;
}

/* The object of class `type` that has `object` for a base, or is its base; or NULL. */
static clew_value *find_relative(struct interpreter *run, clew_value *object, struct type *type,
                                 enum cast_kind kind)
{
    unsigned budget = MOST_BASES;
    uint64_t address;
    uint64_t moved;
    clew_value *found = find_base(run, object, type, &budget);
    if (found || (found = find_base(run, clew_value_dynamic(object), type, &budget)) ||
        kind == CAST_DYNAMIC || !clew_value_address(object, &address))
        return found;
    clew_value *base = find_base(run, value_at(run->target, type, address), object->type, &budget);
    return clew_value_address(base, &moved) ? value_at(run->target, type, 2 * address - moved)
                                            : NULL;
}

bool points_to_class(struct interpreter *run, struct type *type)
{
    struct type *pointee = run->language == CLEW_LANGUAGE_CXX && type->kind == CLEW_KIND_POINTER
                               ? type_target(run->target, type)
                               : NULL;
    return pointee && pointee->kind == CLEW_KIND_STRUCT;
}

static clew_value *convert_class_pointer(struct interpreter *run, clew_value *pointer,
                                         uint64_t address, struct type *type, enum cast_kind kind)
{
    clew_value *object = value_dereference(pointer);
    struct type *wanted = type_target(run->target, type);
    if (!object || !wanted)
        return NULL;
    if (address && !clew_value_address(find_relative(run, object, wanted, kind), &address) &&
        kind == CAST_DYNAMIC)
        address = 0;
    return value_from_integer(run->target, type, address);
}

static clew_value *convert_number(struct interpreter *run, clew_value *value, struct type *type,
                                  enum cast_kind kind)
{
    struct number number;
    if (!read_number(run, value = decay(value), &number))
        return NULL;
    if (run->wants_only_type && clew_value_state_of(value) != CLEW_VALUE_PRESENT)
        return value_from_integer(run->target, type, 0);
    if (kind != CAST_REINTERPRET && points_to_class(run, type) && points_to_class(run, value->type))
        return convert_class_pointer(run, value, (uint64_t)number.bits, type, kind);
    return value_convert(value, type);
}

clew_value *convert(struct interpreter *run, clew_value *value, struct type *type,
                    enum cast_kind kind)
{
    if (!value)
        return NULL;
    if (type->kind == CLEW_KIND_VOID)
        return value_missing(run->target, type, CLEW_VALUE_UNAVAILABLE);
    if (is_undescribed(value))
        return value_part(value, type, 0);
    bool is_number = kind_is_integral(type->kind) || type->kind == CLEW_KIND_FLOAT ||
                     type->kind == CLEW_KIND_POINTER;
    clew_value *converted = NULL;
    if (is_number)
        converted = convert_number(run, value, type, kind);
    else if (kind_is_record(type->kind) && kind != CAST_REINTERPRET)
        converted = find_relative(run, value, type, kind);
    if (!converted && !is_number && type->size == value->type->size && kind != CAST_DYNAMIC &&
        (type->kind == value->type->kind || type->kind == CLEW_KIND_ARRAY))
        converted = value_part(value, type, 0);
    return converted ? converted
                     : REFUSE(run, "A value of type % cannot be converted to %.",
                              clew_value_type_name(value), spelled(run, type));
}

/* `*T`, `*pkg.T` and `*"a/pkg".T` all stand for `*a/pkg.T`. */
static bool is_spelling_of(const char *typed, const char *actual)
{
    size_t prefix = strspn(typed, "*[]");
    if (strncmp(typed, actual, prefix) != 0 || prefix != strspn(actual, "*[]"))
        return false;
    const char *a = typed + strlen(typed);
    const char *b = actual + strlen(actual);
    while (a > typed + prefix) {
        if (*--a == '"' || *a == ' ')
            continue;
        while (b > actual + prefix && b[-1] == ' ')
            b--;
        if (b == actual + prefix || *--b != *a)
            return false;
    }
    return b == actual + prefix || b[-1] == '/' || b[-1] == '.';
}

clew_value *evaluate_assertion(struct interpreter *run, const struct node *node)
{
    clew_value *value = evaluate_referent(run, node->a);
    if (value && clew_value_kind_of(value) != CLEW_KIND_HOLDER)
        return REFUSE(run, "A value of type % is not an interface.", clew_value_type_name(value));
    clew_value *content = value ? dereference(run, value) : NULL;
    const char *actual = clew_value_type_name(content);
    const char *typed = without_go_alias(run, node->text);
    if (!content || !actual || !typed)
        return NULL;
    /* `data` is delve's word for whatever is there. */
    return strcmp(typed, "data") == 0 || is_spelling_of(typed, actual)
               ? content
               : REFUSE(run, "The interface holds %, not %.", actual, node->text);
}
