/* A target's goroutines. */
#pragma once

#include <clew/go.h>

#include "target/snapshot.h"
#include "target/target.h"

struct go_running {
    uint64_t id;
    uint64_t address; /* of its g */
    /* Go moves a stack when it grows or shrinks. A frame keeps its distance from the end. */
    struct range stack;
};

/* As clew_target_goroutine_on, in a few reads of memory. False if there is none. */
bool go_running_on(struct clew_target *target, const struct target_thread *thread,
                   struct go_running *running);

/* Adds every goroutine with its stack, or a note on the target that says why not. */
void snapshot_add_goroutines(struct snapshot *snapshot, struct clew_target *target);
