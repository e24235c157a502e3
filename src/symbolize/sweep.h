/*
 * Walks a module's code in order, and stops wherever the frames may change. The frames come from
 * `locate`, so whatever is made of them agrees with a look-up. The sweep only has to know how far
 * each answer reaches, and to stop too soon costs nothing but time.
 */
#pragma once

#include "symbolize/locate.h"

/* The addresses at which a module's symbols start or end. */
struct symbol_edges {
    const uint64_t *addresses; /* in order */
    size_t count;
};

/* False when there is no memory. */
bool symbol_edges_collect(struct symbol_edges *edges, struct clew_module *module,
                          struct workspace *work, struct arena *arena);

struct sweep {
    struct locator *locator; /* its `frames` are those at `location.address` */
    struct symbol_edges symbols;
    clew_location location;
    bool only_line_changed; /* the innermost frame's, since the last stop */

    uint64_t shift;       /* from the addresses of the DWARF to the module's */
    uint64_t stretch_end; /* up to here, one symbol, function and set of sequences */
    uint64_t scope_end;
    const struct scope_tree *tree;
    struct vector line_walks;
    bool follows_lines; /* the answer is known to come from the one line walk */
};

/* Its memory comes from the arena of the locator's `frames`. */
struct sweep sweep_from(struct locator *locator, struct symbol_edges symbols, uint64_t address);

/* Where the next stop is. Always after this one, unless that is UINT64_MAX. */
uint64_t sweep_next_stop(const struct sweep *sweep);

/* Moves to an address no further than the next stop. */
void sweep_move(struct sweep *sweep, uint64_t address);
