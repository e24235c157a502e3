/* Which of a module's files have its symbols. */
#pragma once

#include "module/module.h"

struct symbol_tables {
    const struct object *main; /* the program, or its debug file */
    const struct object *mini; /* MiniDebugInfo, with the functions that `main` lacks; or NULL */

    /* In PowerPC 64's first ABI, a function's symbol is for its descriptor in .opd. */
    struct span descriptors;
    uint64_t descriptors_address;
    bool big_endian;
};

/* NULL when there is no memory. */
const struct symbol_tables *module_symbol_tables(struct clew_module *module,
                                                 struct workspace *work);

/* Accepts NULL. */
void symbol_tables_visit(const struct symbol_tables *tables, symbol_visitor *visit, void *context);

/* Visits at least those that hold the address or start at it. False if there is no quick way. */
bool symbol_tables_visit_around(const struct symbol_tables *tables, uint64_t address,
                                symbol_visitor *visit, void *context);
