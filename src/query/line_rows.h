/* Passes over all line tables. */
#pragma once

#include "query/query.h"

/*
 * Whether a pass should run the unit's line program. Type units and partial units borrow a table
 * for its files only, and the units of an LTO build may all share one. `seen` starts out empty.
 */
bool has_unseen_lines(struct unit *unit, struct table *seen, struct arena *arena);
