/* A target's stacks, with all that the caller asked for. */
#pragma once

#include "target/snapshot.h"
#include "target/target.h"

/* Whether these flags need debug info while the target still holds still. */
static inline bool needs_debug_info_early(unsigned flags)
{
    return flags & (CLEW_ARGS | CLEW_LOCALS | CLEW_GOROUTINES);
}

/* Reads all that is needed of the target. snapshot_finish does the rest. NULL on failure. */
struct snapshot *take_snapshot(struct clew_target *target, unsigned flags, clew_error *error);
