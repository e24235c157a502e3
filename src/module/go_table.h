/* A module's Go pclntab. */
#pragma once

#include "module/module.h"
#include "pclntab/pclntab.h"

/* NULL if the program is not Go's, or its table cannot be used. */
const struct go_table *module_go_table(struct clew_module *module, struct workspace *work);
