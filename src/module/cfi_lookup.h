/* From an address of a module to its FDE. */
#pragma once

#include "dwarf/cfi.h"
#include "module/module.h"

/* Asks .eh_frame, then .debug_frame, which may be compressed or in the separate debug file. */
bool module_find_fde(struct clew_module *module, uint64_t address, struct fde *fde);
