#include "pclntab/inlines.h"

#include "pclntab/values.h"

enum call_shape {
    CALL_WITH_LONG_CALLER,
    CALL_WITH_SHORT_CALLER,
    CALL_WITH_ADDRESS,
};

struct go_tree_format {
    enum go_layout layout;
    uint8_t pcdata_index;
    uint8_t funcdata_index;
    uint8_t call_size;
    enum call_shape shape;
};

/* The tree changed twice while the first layout kept its magic number. */
static const struct go_tree_format formats[] = {
    {GO_LAYOUT_1_2, 2, 4, 20, CALL_WITH_SHORT_CALLER}, /* 1.13 to 1.15 */
    {GO_LAYOUT_1_2, 1, 2, 16, CALL_WITH_LONG_CALLER},  /* 1.9 to 1.11 */
    {GO_LAYOUT_1_2, 1, 2, 20, CALL_WITH_SHORT_CALLER}, /* 1.12 */
    {GO_LAYOUT_1_16, 2, 3, 20, CALL_WITH_SHORT_CALLER},
    {GO_LAYOUT_1_18, 2, 3, 20, CALL_WITH_SHORT_CALLER},
    {GO_LAYOUT_1_20, 2, 3, 16, CALL_WITH_ADDRESS},
};

/* A name starts after the end of another, which an offset read from other data seldom does. */
static const char *whole_name(const struct go_table *table, uint32_t offset)
{
    const char *name = go_name(table, offset);
    return name && offset && table->layout >= GO_LAYOUT_1_16 && name[-1] ? NULL : name;
}

bool go_inlined_call(const struct go_table *table, const struct go_function *function,
                     const struct go_inline_tree *tree, int32_t index, struct go_call *call)
{
    const struct go_tree_format *format = tree->format;
    struct cursor cursor =
        go_cursor(table, tree->calls, (uint64_t)(uint32_t)index * format->call_size);
    *call = (struct go_call){.is_placed_by_address = format->shape == CALL_WITH_ADDRESS};
    if (call->is_placed_by_address) {
        cursor_skip(&cursor, 4); /* which of the runtime's special functions it is */
        call->name = whole_name(table, cursor_u32(&cursor));
        call->address = function->range.start + cursor_u32(&cursor);
        return !cursor.failed && call->name && range_holds(function->range, call->address);
    }
    size_t caller_size = format->shape == CALL_WITH_LONG_CALLER ? 4 : 2;
    call->caller = (int32_t)cursor_int(&cursor, caller_size);
    cursor_skip(&cursor, 4 - caller_size);
    call->file = (int32_t)cursor_u32(&cursor);
    call->line = (int32_t)cursor_u32(&cursor);
    call->name = whole_name(table, cursor_u32(&cursor));
    return !cursor.failed && call->name && call->caller >= GO_NO_VALUE && call->caller < index;
}

/*
 * The first call of a tree has no caller, so it starts with -1. What other releases keep in the
 * same slot starts with a count, and that tells the formats of one layout apart.
 */
struct go_inline_tree go_inline_tree(const struct go_table *table,
                                     const struct go_function *function)
{
    for (const struct go_tree_format *format = formats; format < formats + COUNT_OF(formats);
         format++) {
        if (format->layout != table->layout)
            continue;
        struct go_inline_tree tree = {format,
                                      go_pcdata_table(table, function, format->pcdata_index),
                                      go_funcdata(table, function, format->funcdata_index)};
        struct go_call first;
        if (table->layout != GO_LAYOUT_1_2 ||
            (tree.call_table && go_inlined_call(table, function, &tree, 0, &first)))
            return tree;
    }
    return (struct go_inline_tree){0};
}
