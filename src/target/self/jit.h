/* Code that was made at run time in our own process, and registered. */
#pragma once

#include <clew/unwind.h>

#include "base/range_map.h"
#include "module/space.h"

/* These two take no lock and are signal-safe. */
bool jit_find_fde(uint64_t address, struct unwind_info *info);

/* Copies the name, cut to fit `size`, and sets the function's range. */
bool jit_find_name(uint64_t address, char *name, size_t size, struct range *function);

/*
 * For callers who keep no handle. Registers the FDEs from `offset` to the end of `tables`. Removal
 * undoes the last registration under `key`, and hands back its `token`.
 */
bool jit_register_tables(const void *key, struct span tables, uint64_t offset, void *token);
void *jit_remove_tables(const void *key);
