/* Comparing values, and so finding a key in a map. */
#include "query/types.h"
#include "value/language.h"
#include "value/number.h"
#include "value/text.h"

#define COMPARED_AT_ONCE 256

static bool texts_are_equal(clew_value *a, clew_value *b)
{
    uint64_t size = a->type->size;
    if (size != b->type->size || size > 16 * MIB)
        return false;
    for (uint64_t done = 0; done < size; done += COMPARED_AT_ONCE) {
        uint8_t left[COMPARED_AT_ONCE], right[COMPARED_AT_ONCE];
        size_t count = min_u64(size - done, sizeof left);
        if (value_read(a, done, left, count) || value_read(b, done, right, count) ||
            memcmp(left, right, count) != 0)
            return false;
    }
    return true;
}

static bool numbers_are_equal(clew_value *a, clew_value *b)
{
    wide_integer left, right;
    long double left_real, right_real;
    if (a->type->kind == CLEW_KIND_FLOAT || b->type->kind == CLEW_KIND_FLOAT)
        return value_real(a, &left_real) && value_real(b, &right_real) && left_real == right_real;
    return value_wide_integer(a, &left) && value_wide_integer(b, &right) && left == right;
}

static bool are_equal(clew_value *a, clew_value *b, uint64_t *steps, unsigned depth)
{
    a = value_referent(a);
    b = value_referent(b);
    if (!a || !b || ++*steps > MOST_LINKS || depth > MOST_TYPE_DEPTH)
        return false;
    if (type_is_number(a->type) && type_is_number(b->type))
        return numbers_are_equal(a, b);
    clew_value *a_text = value_characters(a, UINT32_MAX), *b_text = value_characters(b, UINT32_MAX);
    if (a_text && b_text)
        return texts_are_equal(a_text, b_text);
    clew_value_kind kind = clew_value_kind_of(a), other = clew_value_kind_of(b);
    if (kind != other && (kind == CLEW_KIND_HOLDER || other == CLEW_KIND_HOLDER))
        return are_equal(kind == CLEW_KIND_HOLDER ? clew_value_pointee(a) : a,
                         other == CLEW_KIND_HOLDER ? clew_value_pointee(b) : b, steps, depth + 1);
    uint64_t count = clew_value_child_count(a);
    if (kind != other || count != clew_value_child_count(b))
        return false;
    if (!count)
        return kind == CLEW_KIND_SEQUENCE || texts_are_equal(a, b);
    for (uint64_t i = 0; i < count; i++) {
        clew_child left, right;
        if (!clew_value_children(a, i, &left, 1) || !clew_value_children(b, i, &right, 1) ||
            !are_equal(left.value, right.value, steps, depth + 1))
            return false;
    }
    return true;
}

bool values_are_equal(clew_value *a, clew_value *b)
{
    if (!a)
        return false;
    uint64_t steps = 0;
    clew_mark mark = clew_target_mark(a->target);
    bool is_equal = are_equal(a, b, &steps, 0);
    clew_target_release(a->target, mark);
    return is_equal;
}

struct key_search {
    clew_value *key;
    clew_value *found;
};

static bool take_if_keyed(void *context, clew_child child)
{
    struct key_search *search = context;
    if (values_are_equal(child.key, search->key))
        search->found = child.value;
    return !search->found;
}

clew_value *clew_value_look_up(clew_value *map, clew_value *key)
{
    struct key_search search = {.key = key};
    map = value_referent(map);
    if (key && clew_value_kind_of(map) == CLEW_KIND_MAP)
        value_each_child(
            map, &(struct visit){.keeps_none = true, .visitor = take_if_keyed, .context = &search});
    return search.found;
}
