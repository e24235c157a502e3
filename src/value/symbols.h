/* A module's symbols by name, and by address. Addresses are the module's own. */
#pragma once

#include "value/memory.h"

/* A global one if there is one, or else a local one that has no namesake. NULL if there is none. */
const struct symbol *symbol_named(struct module_values *module, const char *name);

bool function_symbol_address(struct module_values *module, const char *name, uint64_t *address);

/* Data that the module defines for the dynamic linker. */
bool exported_address(clew_target *target, clew_module *module, const char *name,
                      uint64_t *address);

/* The symbol that holds an address of the target, with its own address in the target. */
bool target_symbol_at(clew_target *target, uint64_t address, struct symbol *symbol);

/* The module whose code or data is at an address of the target; or NULL. */
const clew_loaded_module *target_module_at(clew_target *target, uint64_t address);
