/* A module's DWARF: in the program itself, or in a separate file that is checked to match. */
#pragma once

#include "module/module.h"

/* The debug file, if it is on this machine. Unwinding must not wait for a download. */
const struct module_file *module_local_debug_file(struct clew_module *module,
                                                  struct workspace *work);

/* Sets the module's `debug_file`, `dwarf` and `code`, the first time. */
void module_find_debug_info(struct clew_module *module, struct workspace *work);

/*
 * In an unlinked file, a bare offset stands for that offset in the first section of code that is
 * long enough, as in GNU's and LLVM's tools. Any other address is returned as it is.
 */
uint64_t module_place_address(struct clew_module *module, uint64_t address, struct workspace *work);

/* The DWARF that describes the code at `*address`, or NULL. It may know the code by another
 * address. */
struct dwarf *module_dwarf_at(struct clew_module *module, uint64_t *address,
                              struct workspace *work);

/* The DWARF in one of the module's files; `is_split` for a .dwo or .dwp. NULL without memory. */
struct dwarf *module_load_dwarf(struct clew_module *module, const struct module_file *file,
                                bool is_split, struct workspace *work);

/* How DWARF finds dwz's shared file, and the files of split DWARF. */
extern const struct dwarf_links module_dwarf_links;
