/*
 * In Go the body of a loop over a function is a function too, `owner-range1`, which the iterator
 * calls. To a step over, it is part of its owner, and only the iterator is a call.
 */
#pragma once

#include <clew/debugger.h>

#include "debugger/control/patches.h"

#define MOST_RANGE_BODIES 32

struct range_bodies {
    const char *owner; /* NULL outside Go; only `owner_size` bytes of it count */
    size_t owner_size;
    uint64_t owner_height; /* of its return */
    struct hook entries[MOST_RANGE_BODIES];
    size_t count; /* of those that are not inlined */
};

/* Hooks those of the frame's function, or of its owner if it is a body itself. */
void range_bodies_hook(struct range_bodies *bodies, struct clew_debugger *debugger,
                       clew_frame *frame);
void range_bodies_unhook(struct range_bodies *bodies, struct tracee *tracee);

/* Whether a function, or an inlined call, is one of them. */
bool is_range_body(const struct range_bodies *bodies, clew_die call);

/* Its frame, if the thread has just entered a body of this call of the owner. Else NULL. */
clew_frame *range_body_entered(const struct range_bodies *bodies, struct clew_debugger *debugger,
                               struct traced_thread *thread);

/* The thread's innermost frame that is the owner or a body. NULL if the owner is gone. */
clew_frame *range_loop_frame(const struct range_bodies *bodies, struct clew_debugger *debugger,
                             struct traced_thread *thread);
