/* A live process as a space: its mappings from /proc, and its memory. */
#pragma once

#include "target/remote_memory.h"
#include "target/space.h"

/* `tid` is any of its threads that is alive. NULL on failure. */
struct clew_space *process_space_new(int pid, int tid, const struct arch *arch,
                                     const clew_options *options, clew_error *error);

/* For a process that has run or been written to. `tid` is alive now. Mappings are not read anew. */
struct remote_memory *process_space_move_on(struct clew_space *space, int tid);
