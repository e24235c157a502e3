/* Truth, equality and order. */
#include <math.h>

#include "value/expression/interpreter.h"

enum {
    UNORDERED = 2
};

/* Go's slices, maps, channels, functions and interfaces are nil when their first word is. */
static bool read_is_nil(struct interpreter *run, clew_value *value, bool *is_nil)
{
    for (int i = 0; i < MOST_INDIRECTIONS && value->type->view && value->type->view->is_never_empty;
         i++) {
        if (!(value = dereference(run, value)))
            return false;
    }
    struct type *type = value->type;
    if (type->language == &language_go && type->view && type->view->kind != CLEW_KIND_STRING) {
        value = value_part(value, type_basic(run->target, BASIC_UNSIGNED_LONG), 0);
    } else if (clew_value_kind_of(value) == CLEW_KIND_HOLDER) {
        *is_nil = !clew_value_pointee(value);
        return clew_value_state_of(value) == CLEW_VALUE_PRESENT || run->wants_only_type ||
               refuse_absent(run, value);
    } else if (type->kind == CLEW_KIND_POINTER &&
               clew_value_state_of(value) == CLEW_VALUE_SYNTHETIC) {
        *is_nil = false;
        return true;
    }
    struct number number;
    if (!read_number(run, decay(value), &number))
        return false;
    *is_nil = number.type->kind == CLEW_KIND_FLOAT ? number.real == 0 : number.bits == 0;
    return true;
}

bool read_truth(struct interpreter *run, clew_value *value, bool *truth)
{
    bool is_nil;
    if (!value || !read_is_nil(run, value, &is_nil))
        return false;
    *truth = !is_nil;
    return true;
}

bool has_string(struct operands operands)
{
    return operands.node->a->kind == NODE_STRING || operands.node->b->kind == NODE_STRING ||
           clew_value_kind_of(operands.left) == CLEW_KIND_STRING ||
           clew_value_kind_of(operands.right) == CLEW_KIND_STRING;
}

/* Outside C any run of bytes will do, and a NUL does not end it. */
static const uint8_t *read_bytes(struct interpreter *run, clew_value *value, size_t most,
                                 size_t *size)
{
    clew_value *array = follows_c(run) ? NULL : as_array(value);
    if (!array || array->type->size != array->type->length)
        return (const uint8_t *)clew_value_string(value, most, size);
    *size = min_u64(array->type->size, most);
    uint8_t *bytes = ARENA_ARRAY(value_arena(run->target), uint8_t, *size + 1);
    return bytes && (!*size || clew_value_read(array, 0, bytes, *size)) ? bytes : NULL;
}

bool read_text(struct interpreter *run, clew_value *value, size_t most, struct span *text)
{
    if (!value)
        return false;
    text->data = read_bytes(run, value, most, &text->size);
    if (text->data)
        return true;
    *text = span_of_string("");
    clew_value_kind kind = clew_value_kind_of(value);
    bool has_elements = kind == CLEW_KIND_POINTER || kind == CLEW_KIND_ARRAY;
    struct type *element = has_elements ? type_target(run->target, value->type) : NULL;
    if (kind != CLEW_KIND_STRING && !(element && element->size == 1))
        return REFUSE(run, "A value of type % is not a string.", clew_value_type_name(value));
    return run->wants_only_type ||
           refuse_absent(run, kind == CLEW_KIND_POINTER ? value_dereference(value) : value);
}

/* A literal bounds how much of the other is read, and a null pointer is less than any. */
bool compare_texts(struct interpreter *run, struct operands operands, int *order)
{
    clew_value *values[] = {operands.left, operands.right};
    size_t most = LONGEST_TEXT;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        uint64_t address;
        if (values[i]->type->kind == CLEW_KIND_POINTER && value_word(values[i], &address) &&
            !address) {
            *order = i ? 1 : -1;
            return true;
        }
        if (values[i]->type->kind == CLEW_KIND_ARRAY)
            most = min_u64(most, values[i]->type->size + 1);
    }
    struct span left;
    struct span right;
    if (!read_text(run, operands.left, most, &left) ||
        !read_text(run, operands.right, most, &right))
        return false;
    int difference = memcmp(left.data, right.data, min_u64(left.size, right.size));
    *order = difference ? (difference > 0) - (difference < 0)
                        : (left.size > right.size) - (left.size < right.size);
    return true;
}

static bool compare_numbers(struct interpreter *run, struct operands operands, int *order)
{
    struct number a;
    struct number b;
    operands.left = decay(operands.left);
    operands.right = decay(operands.right);
    if (operands.left && operands.right && points_to_class(run, operands.left->type) &&
        points_to_class(run, operands.right->type))
        operands.right = convert(run, operands.right, operands.left->type, CAST_STATIC);
    if (!balance_numbers(run, operands, &a, &b))
        return false;
    if (a.type->kind == CLEW_KIND_FLOAT) {
        *order = isunordered(a.real, b.real) ? UNORDERED : (a.real > b.real) - (a.real < b.real);
        return true;
    }
    wide_integer sign = (wide_integer)a.type->is_signed << (8 * sizeof sign - 1);
    *order = ((a.bits ^ sign) > (b.bits ^ sign)) - ((a.bits ^ sign) < (b.bits ^ sign));
    return true;
}

/* C's arrays are compared as the pointers that they become. */
static bool is_aggregate(const struct interpreter *run, const clew_value *value)
{
    clew_value_kind kind = value->type->kind;
    return kind_is_record(kind) || kind == CLEW_KIND_COMPLEX ||
           (kind == CLEW_KIND_ARRAY && !follows_c(run));
}

static bool compare_aggregates(struct interpreter *run, struct operands operands, int *order)
{
    clew_value *values[] = {operands.left, operands.right};
    for (size_t i = 0; i < COUNT_OF(values) && !run->wants_only_type; i++) {
        if (clew_value_state_of(values[i]) != CLEW_VALUE_PRESENT)
            return refuse_absent(run, values[i]);
    }
    *order = values_are_equal(operands.left, operands.right) ? 0 : UNORDERED;
    return true;
}

/* An interface or an optional equals what it holds. */
static clew_value *unwrapped(clew_value *value, const clew_value *other)
{
    bool is_wrapped = clew_value_kind_of(value) == CLEW_KIND_HOLDER &&
                      clew_value_kind_of(other) != CLEW_KIND_HOLDER;
    return is_wrapped ? clew_value_pointee(value) : value;
}

static bool compare(struct interpreter *run, struct operands operands, int *order)
{
    const struct node *node = operands.node;
    if (node->operation == OP_EQUAL || node->operation == OP_UNEQUAL) {
        bool is_nil = false;
        *order = UNORDERED;
        if (node->a->kind == NODE_NIL || node->b->kind == NODE_NIL) {
            bool is_read = read_is_nil(
                run, node->a->kind == NODE_NIL ? operands.right : operands.left, &is_nil);
            *order = is_nil ? 0 : UNORDERED;
            return is_read;
        }
        operands = (struct operands){unwrapped(operands.left, operands.right),
                                     unwrapped(operands.right, operands.left), node};
        if (!operands.left || !operands.right)
            return true;
        if (!has_string(operands) && is_aggregate(run, operands.left) &&
            is_aggregate(run, operands.right))
            return compare_aggregates(run, operands, order);
    }
    return (has_string(operands) ? compare_texts : compare_numbers)(run, operands, order);
}

clew_value *apply_comparison(struct interpreter *run, struct operands operands)
{
    int order;
    if (!compare(run, operands, &order))
        return NULL;
    switch (operands.node->operation) {
    case OP_EQUAL:
        return truth_value(run, order == 0);
    case OP_UNEQUAL:
        return truth_value(run, order != 0);
    case OP_LESS:
        return truth_value(run, order == -1);
    case OP_GREATER:
        return truth_value(run, order == 1);
    case OP_AT_MOST:
        return truth_value(run, order <= 0);
    default:
        return truth_value(run, order == 0 || order == 1);
    }
}
