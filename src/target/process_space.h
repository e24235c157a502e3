/* A live process as a space: its mappings from /proc, and its memory. */
#pragma once

#include "target/space.h"

/* `tid` is any of its threads that is alive. NULL on failure. */
struct clew_space *process_space_new(int pid, int tid, const clew_options *options,
                                     clew_error *error);
