/* A live process as a target. */
#pragma once

#include "target/target.h"

/* It has no threads yet. `tid` is any of the process's that is alive. NULL on failure. */
struct clew_target *process_target_new(int pid, int tid, const struct target_kind *kind,
                                       void *owner, const clew_options *options, clew_error *error);

/* Of a thread that the caller traces, and that has stopped; else empty. */
struct span copy_register_set(int tid, unsigned note_type, struct arena *arena);
