/* A module's Go pclntab. */
#pragma once

#include "module/module.h"
#include "module/space.h"
#include "pclntab/pclntab.h"

/* NULL if the program is not Go's, or its table cannot be used. */
const struct go_table *module_go_table(struct clew_module *module, struct workspace *work);

/* The same for a caller that has no workspace. */
const struct go_table *module_find_go_table(struct clew_module *module);

/* What the table tells an unwinder about an address. */
struct go_code {
    const char *name;
    uint64_t start;
    int32_t frame_size;     /* without a return address that the call pushed; negative in padding */
    bool writes_sp;         /* in ways that `frame_size` does not follow. Stated from 1.17 on. */
    bool is_wrapper;        /* made by the compiler, perhaps under the name of what it calls */
    struct witness witness; /* for the space to set */
};

/*
 * Addresses are those of a space that has the module at that bias. False if the address is in no
 * function, or in one of C that Go's linker took in.
 */
bool module_go_code(struct clew_module *module, uint64_t bias, uint64_t address,
                    struct go_code *code);
