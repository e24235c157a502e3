/* Type units, which other units refer to by a signature. The first look-up lists them all. */
#pragma once

#include "dwarf/unit.h"

/* A vector of `struct unit *`, from .debug_info and then .debug_types. */
const struct vector *dwarf_type_units(struct dwarf *dwarf, struct workspace *work);

/* The unit that a signature in `referrer` stands for, or NULL. */
struct unit *type_unit_signed(struct unit *referrer, uint64_t signature, struct workspace *work);
