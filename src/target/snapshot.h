/* Gathering stacks. Unwinding needs the target to hold still; symbolizing, at the end, does not. */
#pragma once

#include "target/space.h"

/* What clew_stacks is the public face of. */
struct snapshot {
    clew_stacks public;
    struct arena arena;
    struct vector threads;    /* of clew_thread */
    struct clew_space *space; /* being visited, until the end */
    bool owns_space;
    struct vector walked; /* of clew_stack_frame: the thread in hand */
    struct vector sites;  /* of struct site *: the distinct addresses to symbolize */
    struct table sites_by_address;
    clew_locations *locations;
};

/* Begins a visit of the space. NULL on failure. */
struct snapshot *snapshot_begin(struct clew_space *space, clew_error *error);

/*
 * Adds a thread, with copies of its name and signal, and unwinds it from `frame`. With no frame its
 * stack is empty, and its `end` is the caller's.
 */
void snapshot_add_thread(struct snapshot *snapshot, clew_thread thread, const struct frame *frame);

/* Ends the visit, and symbolizes. On failure it frees the snapshot and returns NULL. */
clew_stacks *snapshot_finish(struct snapshot *snapshot, unsigned flags, clew_error *error);
