/* The expressions that a DW_AT_location holds, whether one or a list, without their addresses. */
#pragma once

#include "dwarf/die.h"

struct location_list {
    struct unit *unit;
    struct section *section; /* NULL if `cursor` is the one expression */
    struct cursor cursor;
};

struct location_list location_list_open(struct unit *unit, struct value location,
                                        struct workspace *work);

/* False at the end of the list, and on damage. */
bool location_list_next(struct location_list *list, struct cursor *expression);
