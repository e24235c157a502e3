/* From a DIE to its parent, which DWARF does not store. */
#pragma once

#include "dwarf/unit.h"

/* Reads all of a loaded unit. The result is in `arena`, and is empty if that has no memory. */
struct families families_read(struct unit *unit, struct arena *arena);

/* The same, read once and kept with the unit. */
const struct families *unit_families(struct unit *unit, struct workspace *work);

/* The offset of the parent of the DIE at `offset`; NO_OFFSET for the root. */
uint64_t families_parent(const struct families *families, uint64_t offset);
