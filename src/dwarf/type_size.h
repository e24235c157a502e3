/* How many bytes a variable takes. */
#pragma once

#include "dwarf/declaration.h"

/* `type` is a DW_AT_type. False if the size is not stated, or is known only at run time. */
bool type_size(struct inherited type, struct workspace *work, uint64_t *size);
