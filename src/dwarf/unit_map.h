/*
 * From address to unit. .debug_aranges is only a hint: clang leaves it out, so a program may list
 * some of its units or none. The others are read when an address is not found in the listed ones.
 */
#pragma once

#include "dwarf/unit.h"

const struct unit_map *dwarf_listed_units(struct dwarf *dwarf, struct workspace *work);
const struct unit_map *dwarf_unlisted_units(struct dwarf *dwarf, struct workspace *work);

/* The unit behind one of the map's ranges, or NULL if it is damaged. */
struct unit *unit_map_open(struct dwarf *dwarf, const struct unit_map *map,
                           const struct range_entry *range, struct workspace *work);
