/* Arguments and locals for a report. */
#pragma once

#include "target/snapshot.h"
#include "target/target.h"

/* Sets `values` in the frames of a snapshot of `target` that has been symbolized. */
void snapshot_add_values(struct snapshot *snapshot, struct clew_target *target, unsigned flags);
