/*
 * Lines and scopes as a debugger sees them. Of the rows at one address the statement counts, and an
 * inlined call that is only about to start has not been entered. Addresses are the module's.
 */
#pragma once

#include <clew/dwarf_code.h>

#include "target/target.h"

struct source_line {
    const char *file;
    uint32_t number; /* 0 for none */
};

bool lines_are_same(struct source_line a, struct source_line b);

struct statement {
    struct range range; /* up to the next row */
    struct source_line line;
    bool starts_statement;
};

/* NULL for no module, and without memory. The functions below accept that. */
struct module_knowledge *knowledge_of(struct clew_target *target, clew_module *module);

struct statement statement_at(struct module_knowledge *known, uint64_t address);

/* Of the DIE's ranges the one that holds the address; else an empty one. */
struct range range_around(clew_die die, uint64_t address);

/* Where a function that is entered at `entry` has its arguments in place. */
uint64_t end_of_prologue(struct module_knowledge *known, clew_die function, uint64_t entry);

/* A function, and the inlined calls at one of its addresses. Depth 0 is the function itself. */
struct nest {
    uint64_t address;
    const struct call *calls;
    uint32_t depth; /* of the innermost */
};

struct nest nest_at(struct module_knowledge *known, uint64_t address);

/* The function or call at that depth, and its innermost block; no DIE without debug info. */
clew_die nest_call(const struct nest *nest, uint32_t depth);
clew_die nest_scope(const struct nest *nest, uint32_t depth);

/* The depth of the innermost call that does not start just there; in Go, of the innermost. */
uint32_t nest_entered_depth(const struct nest *nest);

/* The depth of that function or call; UINT32_MAX if it is not in the nest. */
uint32_t nest_depth_of(const struct nest *nest, clew_die call);

/* The line that the function at `depth` is on: that of the next call, or else `innermost`. */
struct source_line nest_line(const struct nest *nest, uint32_t depth, struct source_line innermost);
