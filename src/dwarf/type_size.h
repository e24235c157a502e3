/* How many bytes a variable takes. */
#pragma once

#include "dwarf/declaration.h"

/* `type` is a DW_AT_type. False if the size is not stated, or is known only at run time. */
bool type_size(struct inherited type, struct workspace *work, uint64_t *size);

/*
 * Multiplies `*size` by the size of `*type`. On failure `*type` is the DIE that did not tell, such
 * as a declaration, and the caller may go on from its definition.
 */
bool type_measure(struct die *type, struct workspace *work, uint64_t *size);

/* How many elements a DW_TAG_subrange_type spans. False if that is not a constant. */
bool dimension_length(const struct die *subrange, uint64_t *length);

/* Of an array that states no lower bound. */
uint64_t first_index(const struct unit *unit);
