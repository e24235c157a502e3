/* The goroutines of a target. */
#pragma once

#include "target/snapshot.h"
#include "target/target.h"

void snapshot_add_goroutines(struct snapshot *snapshot, struct clew_target *target);
