#include "debugger/watch_scopes.h"

#include "debugger/breakpoints.h"
#include "debugger/libraries.h"
#include "go/goroutines.h"
#include "value/frame.h"

#define RED_ZONE 128

/* Of the frames from `frame` outward, the one whose part of the stack has the address. */
static clew_frame *frame_holding(clew_frame *frame, uint64_t address)
{
    for (uint64_t cfa; clew_frame_cfa(frame, &cfa); frame = frame_outer(frame)) {
        uint64_t sp = frame_sp(HOST_ARCH, &frame->activation->state);
        if (address < sp - RED_ZONE)
            return NULL;
        if (address < cfa)
            return frame;
    }
    return NULL;
}

static uint64_t read_stack_end(const struct clew_debugger *debugger, const struct watch *watch)
{
    uint64_t end = 0;
    file_read_at(debugger->tracee.memory, &end, sizeof end, watch->stack_end_at);
    return end;
}

/* A g has started with its stack's bounds in every release, since compiled code relies on that. */
static void follow_goroutine(struct clew_debugger *debugger, struct watch *watch,
                             clew_frame *holder)
{
    struct go_running running;
    if (!watch->scope_end.runner.goroutine_id ||
        !go_running_on(debugger->target, holder->activation->thread, &running))
        return;
    watch->stack_end_at = running.address + sizeof(uint64_t);
    watch->stack_end = running.stack.end;
    libraries_hook(debugger, HOOK_STACK_FREED, true);
}

void watches_follow_stacks(struct clew_debugger *debugger)
{
    bool follows_any = false;
    struct breakpoint *breakpoint;
    for (size_t i = 0; (breakpoint = breakpoint_at(debugger, i)); i++) {
        struct watch *watch = breakpoint->watch;
        uint64_t end = watch && watch->stack_end_at ? read_stack_end(debugger, watch) : 0;
        follows_any |= end != 0;
        if (!end || end == watch->stack_end)
            continue;
        watch_disarm(debugger, watch);
        watch->bytes.start += end - watch->stack_end;
        watch->bytes.end += end - watch->stack_end;
        watch->stack_end = end;
        if (!breakpoint->public.trigger.is_disabled)
            watch_arm(debugger, watch, NULL);
    }
    if (!follows_any)
        libraries_hook(debugger, HOOK_STACK_FREED, false);
}

void watch_set_scope(struct clew_debugger *debugger, struct watch *watch, clew_frame *frame)
{
    const clew_thread *thread = clew_frame_thread(frame);
    clew_frame *holder =
        thread ? frame_holding(clew_thread_frame(debugger->target, thread), watch->bytes.start)
               : NULL;
    watch->scope.kind = HOOK_WATCH_SCOPE;
    if (!holder || !waypoint_after(debugger, holder, &watch->scope_end))
        return;
    hook_set(&debugger->tracee, &watch->scope, watch->scope_end.pc);
    follow_goroutine(debugger, watch, holder);
}

clew_frame *frame_of_scope(struct clew_debugger *debugger, const struct watch *watch,
                           struct traced_thread *thread)
{
    struct target_thread *seen = watch->scope.patch ? look_at(debugger, thread) : NULL;
    return seen ? frame_holding(clew_thread_frame(debugger->target, &seen->public),
                                watch->bytes.start)
                : NULL;
}

void end_scope(struct watch *watch, struct verdict *verdict)
{
    watch->breakpoint->is_spent = true; /* at the next stop, if it is disabled */
    if (!verdict->reason && !watch->breakpoint->public.trigger.is_disabled) {
        verdict->reason = CLEW_STOP_OUT_OF_SCOPE;
        verdict->breakpoint = watch->breakpoint;
    }
}

bool has_lost_frame(struct clew_debugger *debugger, const struct watch *watch, clew_frame *holder)
{
    struct waypoint on_return = {0};
    for (clew_frame *frame = holder; frame && waypoint_after(debugger, frame, &on_return);
         frame = frame_outer(frame)) {
        if (on_return.height >= watch->scope_end.height)
            return runners_are_same(watch->scope_end.runner, on_return.runner) &&
                   (on_return.height != watch->scope_end.height ||
                    on_return.pc != watch->scope_end.pc);
    }
    return false;
}

void watch_check_scope(struct clew_debugger *debugger, struct hook *hook,
                       struct traced_thread *thread, struct verdict *verdict)
{
    struct watch *watch = CONTAINER_OF(hook, struct watch, scope);
    if (has_reached(debugger, thread, &watch->scope_end))
        end_scope(watch, verdict);
}
