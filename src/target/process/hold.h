/* Holding a process for a while, after which it goes on. */
#pragma once

#include "target/target.h"

/* With `stops_nothing`, threads that are asleep are read from /proc. NULL on failure. */
struct clew_target *process_hold(int pid, bool stops_nothing, const clew_options *options,
                                 clew_error *error);

/* For debug info that is read while a process waits. `options` may be NULL. */
static inline clew_options options_without_downloads(const clew_options *options)
{
    clew_options offline = options ? *options : (clew_options){0};
    offline.debuginfod_cache_only = true;
    return offline;
}
