/* The blocks and inlined calls of a function by address. A debugger asks at every step. */
#pragma once

#include "query/query.h"

/* The offset of the innermost one that holds the address, or else the function's own. */
uint64_t innermost_scope(struct query *query, const struct die *function, uint64_t address);
