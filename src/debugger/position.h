/*
 * Where a thread or goroutine is, in terms that hold while it runs. Go moves a goroutine between
 * threads and its stack in memory, so there a height on the stack counts from the stack's end.
 */
#pragma once

#include <clew/value.h>

#include "debugger/control/tracee.h"

struct clew_debugger;

struct runner {
    int thread_id;
    uint64_t goroutine_id; /* if it is not 0, the thread does not matter */
};

/* It is reached by that runner, at that height or above: not by a deeper call of the function. */
struct waypoint {
    struct runner runner;
    uint64_t pc;
    uint64_t height;
};

struct position {
    struct waypoint here;
    struct waypoint on_return; /* all zeros if the frame cannot be unwound */
    bool is_signal_trampoline;
};

struct waypoint waypoint_of(struct clew_debugger *debugger, struct traced_thread *thread);
struct position position_of(struct clew_debugger *debugger, struct traced_thread *thread);

/* Where a frame will go on, and where it returns to. False if it has no caller. */
struct waypoint waypoint_in(struct clew_debugger *debugger, clew_frame *frame);
bool waypoint_after(struct clew_debugger *debugger, clew_frame *frame, struct waypoint *waypoint);

static inline bool runners_are_same(struct runner a, struct runner b)
{
    return a.goroutine_id ? a.goroutine_id == b.goroutine_id : a.thread_id == b.thread_id;
}

bool has_reached(struct clew_debugger *debugger, struct traced_thread *thread,
                 const struct waypoint *waypoint);
