/* Holding a process for a while, after which it goes on. */
#pragma once

#include "target/target.h"

/* Threads that are not stopped are read from /proc, if they are asleep. */
enum hold_manner {
    HOLD_ALL,
    HOLD_SPARINGLY, /* not those that sleep in a call that a stop would harm */
    HOLD_NONE,
};

/* NULL on failure. */
struct clew_target *process_hold(int pid, enum hold_manner manner, const clew_options *options,
                                 clew_error *error);

/*
 * Whether `stacks`, which have just been taken, are what a stop of all threads would have given.
 * If not, hold_tighter stops more of them. It takes the target, and returns it or another with the
 * threads anew, or NULL. A few rounds of that leave none in doubt.
 */
bool hold_vouches_for(struct clew_target *target, const clew_stacks *stacks);
struct clew_target *hold_tighter(struct clew_target *target, const clew_options *options,
                                 clew_error *error);

/* For debug info that is read while a process waits. `options` may be NULL. */
static inline clew_options options_without_downloads(const clew_options *options)
{
    clew_options offline = options ? *options : (clew_options){0};
    offline.debuginfod_cache_only = true;
    return offline;
}
