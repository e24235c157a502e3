/* Finding the DIEs of one unit that bear a name, by reading it or from an index. */
#pragma once

#include "query/matcher.h"

/* Adds to a vector of uint64_t the offsets of the DIEs that the matcher accepts, in order. */
void scan_unit(struct unit *unit, struct matcher *matcher, bool outer_only, struct vector *offsets,
               struct workspace *work);

/* The same. False if the unit was too large to index. */
bool name_index_look_up(const struct name_index *index, size_t unit_index, struct unit *unit,
                        struct matcher *matcher, struct vector *offsets, struct workspace *work);

/* Whether `outer_only` leaves out what is inside a DIE of that tag. */
bool hides_children(const struct unit *unit, unsigned tag);
