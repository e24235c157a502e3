/* A Mach-O program with no dSYM: its DWARF is still in the objects that it was linked from. */
#pragma once

#include "module/module.h"

/* NULL if the program has no debug map. No object is opened yet. */
struct debug_map *debug_map_read(struct clew_module *module, struct workspace *work);

/* The DWARF of the object that the code came from, or NULL. Changes the address to the object's. */
struct dwarf *debug_map_dwarf_at(struct debug_map *map, uint64_t *address, struct workspace *work);
