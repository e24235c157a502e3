#include "debugger/position.h"

#include "debugger/libraries.h"
#include "go/goroutines.h"
#include "value/frame.h"

/* Spares other programs the search for a runtime. */
static bool has_go(const struct clew_debugger *debugger)
{
    const struct library *library = debugger->libraries;
    while (library && !library->is_go)
        library = library->next;
    return library != NULL;
}

/* On a goroutine's own stack heights wrap around, and so lie above those on its thread's. */
static struct waypoint make_waypoint(struct clew_debugger *debugger,
                                     const struct target_thread *thread, uint64_t pc, uint64_t sp)
{
    struct go_running running = {0};
    if (thread && has_go(debugger) && !go_running_on(debugger->target, thread, &running))
        running = (struct go_running){0};
    uint64_t base = range_holds(running.stack, sp - 1) ? running.stack.end + 1 : 0;
    return (struct waypoint){{thread ? thread->public.id : 0, running.id}, pc, sp - base};
}

struct waypoint waypoint_of(struct clew_debugger *debugger, struct traced_thread *thread)
{
    return make_waypoint(debugger, look_at(debugger, thread), thread_pc(thread), thread_sp(thread));
}

struct position position_of(struct clew_debugger *debugger, struct traced_thread *thread)
{
    struct position position = {.here = waypoint_of(debugger, thread)};
    struct frame caller;
    thread_frame(thread, &caller);
    if (frame_step(&debugger->target->space->unwinding, &caller, MAY_GUESS) == CLEW_END_NONE) {
        position.on_return =
            make_waypoint(debugger, debugger->seen, caller.pc, frame_sp(HOST_ARCH, &caller));
        position.is_signal_trampoline = caller.found_by == CLEW_FOUND_BY_SIGNAL;
    }
    return position;
}

struct waypoint waypoint_in(struct clew_debugger *debugger, clew_frame *frame)
{
    const struct activation *activation = frame->activation;
    return make_waypoint(debugger, activation->thread, activation->state.pc,
                         frame_sp(HOST_ARCH, &activation->state));
}

bool waypoint_after(struct clew_debugger *debugger, clew_frame *frame, struct waypoint *waypoint)
{
    clew_frame *caller = frame_outer(frame);
    if (caller)
        *waypoint = waypoint_in(debugger, caller);
    return caller != NULL;
}

bool has_reached(struct clew_debugger *debugger, struct traced_thread *thread,
                 const struct waypoint *waypoint)
{
    if (thread_pc(thread) != waypoint->pc)
        return false;
    struct waypoint here = waypoint_of(debugger, thread);
    return runners_are_same(waypoint->runner, here.runner) && here.height >= waypoint->height;
}
