/* From address to function, and to the calls inlined there. */
#pragma once

#include "dwarf/die.h"

/* A function's own body, or one inlined call inside it. */
struct scope {
    uint64_t die_offset;
    _Atomic(const char *) name; /* looked up on first need */
    uint32_t caller;            /* index of the enclosing scope; the body is scope 0 */
    uint32_t call_file;
    uint32_t call_line;
    uint32_t call_column;
    uint32_t call_discriminator;
    atomic_bool name_is_plain; /* it is DW_AT_name, for want of a linkage name */
};

struct scope_tree {
    struct scope *scopes;
    struct range_map inlined; /* values index `scopes` */
};

struct function {
    uint64_t die_offset;
    struct once tree_once;
    struct scope_tree tree;
};

struct function_index {
    struct function *functions;
    struct range_map ranges; /* values index `functions` */
    bool is_complete;
};

enum function_search {
    /* Jumps over types and function bodies, which is most of a unit. It misses the functions that
     * are defined inside them: lambdas, members of local classes, nested functions. */
    SEARCH_OUTER_SCOPES,
    SEARCH_EVERYWHERE,
};

/* NULL if the unit cannot be read. */
const struct function_index *unit_functions(struct unit *unit, enum function_search search,
                                            struct workspace *work);

/* The function's scopes, or NULL if there is no memory. */
const struct scope_tree *function_scopes(struct unit *unit, struct function *function,
                                         struct workspace *work);

/* The index of the innermost scope at an address of the function. */
static inline uint32_t scope_at(const struct scope_tree *tree, uint64_t address)
{
    const struct range_entry *entry = range_map_find(&tree->inlined, address);
    return entry ? entry->value : 0;
}
