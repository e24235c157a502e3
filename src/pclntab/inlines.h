/* A function's inline tree: an array of calls, and a pc table that gives the innermost one. */
#pragma once

#include "pclntab/pclntab.h"

struct go_inline_tree {
    const struct go_tree_format *format;
    uint32_t call_table; /* a pc table of indexes, or 0 if nothing is inlined */
    struct span calls;   /* empty if they cannot be found */
};

struct go_inline_tree go_inline_tree(const struct go_table *table,
                                     const struct go_function *function);

struct go_call {
    const char *name;

    /* From 1.20 on, the call is at whatever place the tables give for `address`. */
    bool is_placed_by_address;
    uint64_t address;

    /* Before that, it states its place. */
    int32_t caller; /* an index, or GO_NO_VALUE for the function itself */
    int32_t file;
    int32_t line;
};

/* False if it is damaged. */
bool go_inlined_call(const struct go_table *table, const struct go_function *function,
                     const struct go_inline_tree *tree, int32_t index, struct go_call *call);
