/* What a DIE is called and where it was declared: its own attributes, or those that it inherits. */
#pragma once

#include "dwarf/die.h"

/* Compilers need four at most; more is a cycle. */
#define MOST_ORIGINS 16

/* Whether the attribute refers to a DIE from which its own inherits. */
static inline bool is_origin(uint64_t attribute)
{
    return attribute == DW_AT_abstract_origin || attribute == DW_AT_specification ||
           attribute == DW_AT_signature;
}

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
    struct inherited type;
    struct die first; /* the end of the origins: it stands where the source declared it */
};

/* Follows the DIE's origins. The nearest of each attribute wins. */
void declaration_read(struct declaration *declaration, const struct die *die,
                      struct workspace *work);

static inline struct declaration die_declaration(struct die die, struct workspace *work)
{
    struct declaration declaration;
    declaration_read(&declaration, &die, work);
    return declaration;
}

/* Empty if no DIE starts at that offset of `unit`. */
struct declaration declaration_at(struct unit *unit, uint64_t offset, struct workspace *work);

/* The path of the file that it was declared in, or NULL. */
const char *declaration_path(const struct declaration *declaration, struct workspace *work);

static inline const char *inherited_string(struct inherited attribute, struct workspace *work)
{
    return attribute.unit ? value_string(attribute.unit, attribute.value, work) : NULL;
}
