/* The parameters and variables of a function, and where its frame keeps them. */
#pragma once

#include "dwarf/die.h"

struct local {
    struct die die;
    uint64_t scope_offset; /* of the function or inlined call that it belongs to */
};

/* Adds to a vector of `local` those of a function or inlined call, and of the calls inside it. */
void locals_collect(struct unit *unit, uint64_t scope_offset, struct vector *locals,
                    struct workspace *work);

/* The first offset from `function`'s frame base at which all of the variable is kept. */
bool local_frame_offset(const struct die *variable, const struct die *function, int64_t *offset);
