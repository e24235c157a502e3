/* Split DWARF: the DIEs of a skeleton unit live in a .dwo file, or in a package of those. */
#pragma once

#include "dwarf/unit.h"

/* The unit with the DIEs: `unit` itself, unless it is a skeleton whose split unit can be found. */
struct unit *unit_with_dies(struct unit *unit, struct workspace *work);

/*
 * The skeleton's unit in `file`; NULL if no unit there has its id. `file` is a package, or a .dwo
 * that was loaded for this skeleton alone.
 */
struct unit *split_unit_in(struct dwarf *file, struct unit *skeleton, struct workspace *work);

/* Adds to a vector of `struct unit *` those that one of a package's two indexes lists. */
void package_list_units(struct dwarf *file, enum dwarf_section section, struct vector *units,
                        struct workspace *work);
