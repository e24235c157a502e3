/* From an address of a module to its FDE. */
#pragma once

#include "dwarf/cfi_table.h"
#include "module/module.h"

/* Asks .eh_frame, then .debug_frame, which may be compressed or in the separate debug file. */
bool module_find_fde(struct clew_module *module, uint64_t address, struct fde *fde);

/* The table anew, relocated and decompressed, in `work->keep`. */
void module_read_eh_frame(struct clew_module *module, struct cfi_table *table,
                          struct workspace *work);

/* The same without an index, for reading in order. `file` is one of the module's. */
struct cfi_section module_read_debug_frame(struct clew_module *module,
                                           const struct module_file *file, struct arena *arena);
