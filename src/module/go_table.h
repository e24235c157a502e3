/* A module's Go pclntab. */
#pragma once

#include "module/module.h"
#include "pclntab/code.h"

/* NULL if the program is not Go's, or its table cannot be used. */
const struct go_table *module_go_table(struct clew_module *module, struct workspace *work);

/* The same for a caller that has no workspace. */
const struct go_table *module_find_go_table(struct clew_module *module);

/* As go_code_at, with addresses of a space in which the module is loaded with that bias. */
bool module_go_code(struct clew_module *module, uint64_t bias, uint64_t address,
                    struct go_code *code);
