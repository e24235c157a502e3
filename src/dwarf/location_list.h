/* The expressions that an attribute such as DW_AT_location holds, whether one or a list. */
#pragma once

#include "dwarf/die.h"

struct location {
    struct range range; /* every address, for a lone expression and for a list's default */
    struct cursor expression;
};

struct location_list {
    struct unit *unit;
    bool is_list; /* otherwise `cursor` is the one expression */
    enum dwarf_section section;
    uint64_t offset;
    uint64_t base;
    struct cursor cursor;
};

struct location_list location_list_open(struct unit *unit, struct value location);

/* False at the end of the list, and on damage. */
bool location_list_next(struct location_list *list, struct location *next);

/* Charges what was read to the DIE that names the list: see dwarf_charge_once. */
void location_list_close(const struct location_list *list, uint64_t owner_offset);
