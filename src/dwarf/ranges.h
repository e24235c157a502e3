/* The addresses of a DIE's code, however its unit's version states them. */
#pragma once

#include "dwarf/unit.h"

/*
 * Adds them to a vector of range_entry, each with `value`. Ranges of code that the linker dropped
 * are left out.
 */
void ranges_collect(struct unit *unit, const struct code_attributes *code, struct vector *entries,
                    size_t value);

/* The same for an index, which pays for long lists: see dwarf_charge. */
void ranges_collect_to_keep(struct unit *unit, const struct code_attributes *code,
                            struct vector *entries, size_t value);
