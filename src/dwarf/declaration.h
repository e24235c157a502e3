/* What a DIE is called and where it was declared: its own attributes, or those that it inherits. */
#pragma once

#include "dwarf/die.h"

/* An attribute, and the unit by whose tables it is to be read. */
struct inherited {
    struct unit *unit;
    struct value value;
};

struct declaration {
    struct inherited name;
    struct inherited linkage_name;
    struct inherited file;
    struct inherited line;
};

/* Follows DW_AT_abstract_origin and DW_AT_specification. The nearest of each attribute wins. */
struct declaration die_declaration(struct die die, struct workspace *work);

static inline const char *inherited_string(struct inherited attribute, struct workspace *work)
{
    return attribute.unit ? value_string(attribute.unit, attribute.value, work) : NULL;
}
