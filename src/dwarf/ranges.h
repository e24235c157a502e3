/* The addresses of a DIE's code, however its unit's version states them. */
#pragma once

#include "dwarf/unit.h"

/*
 * Adds those of the DIE at `die_offset` to a vector of range_entry. Ranges of code that the linker
 * dropped are left out.
 */
void ranges_collect(struct unit *unit, uint64_t die_offset, const struct code_attributes *code,
                    struct vector *entries);

/* The same for an index, which is built once. Each entry gets `value`. */
void ranges_collect_to_keep(struct unit *unit, const struct code_attributes *code,
                            struct vector *entries, size_t value);
