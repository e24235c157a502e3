/* Letting the program run, and deciding what comes of each thing that happens to it. */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "debugger/breakpoints.h"
#include "debugger/control/children.h"
#include "debugger/control/events.h"
#include "debugger/control/going.h"
#include "debugger/libraries.h"
#include "debugger/signals.h"
#include "debugger/watch_scopes.h"
#include "target/signals.h"

/* Threads may keep one another busy for ever, and the caller must still be heard. */
#define TURNS_BETWEEN_LOOKS 1000

/* Nothing tells us when a child of vfork is done with the program's memory. */
#define BORROWER_POLL_MILLISECONDS 1

static void take_hit(struct clew_debugger *debugger, struct traced_thread *thread,
                     const struct site_hook *site, struct verdict *verdict)
{
    if (!trigger_fire(debugger, site->breakpoint, thread, NULL, site->inline_depth, verdict))
        return;
    if (!verdict->reason || (verdict->reason == CLEW_STOP_BREAKPOINT &&
                             site->breakpoint->public.id < verdict->breakpoint->public.id)) {
        verdict->reason = CLEW_STOP_BREAKPOINT;
        verdict->breakpoint = site->breakpoint;
        verdict->depth = site->inline_depth;
    }
}

static void take_hooks(struct clew_debugger *debugger, struct traced_thread *thread,
                       struct verdict *verdict)
{
    bool has_loaded = false;
    bool has_freed_stack = false;
    for (struct hook *hook = hooks_at(&debugger->tracee, thread_pc(thread)); hook;
         hook = hook->next) {
        if (hook->kind == HOOK_BREAKPOINT)
            take_hit(debugger, thread, CONTAINER_OF(hook, struct site_hook, hook), verdict);
        else if (hook->kind == HOOK_WATCH_SCOPE)
            watch_check_scope(debugger, hook, thread, verdict);
        else if (hook->kind == HOOK_FATAL_PANIC && !verdict->reason)
            verdict->reason = CLEW_STOP_PANIC;
        has_loaded |= hook->kind == HOOK_LOADER;
        has_freed_stack |= hook->kind == HOOK_STACK_FREED;
    }
    if (has_freed_stack)
        watches_follow_stacks(debugger);
    if (has_loaded) {
        look_afresh(debugger, thread->id);
        libraries_update(debugger);
        watches_refresh(debugger);
    }
}

static void take_arrival(struct clew_debugger *debugger, struct traced_thread *thread,
                         enum event event, struct verdict *verdict)
{
    if (thread->watch_hits)
        watches_fire(debugger, thread, verdict);
    uint64_t pc = thread_pc(thread);
    /* A string instruction can be stepped many times at one address. */
    bool is_new = event == EVENT_TRAPPED || pc != thread->counted_pc;
    thread->counted_pc = pc;
    if (event == EVENT_TRAPPED && pc == thread->interrupted_pc &&
        thread_sp(thread) >= thread->interrupted_sp)
        thread->handler_patience = 0;
    if (event == EVENT_TRAPPED && step_takes_return(debugger, thread))
        return;
    if (is_new)
        take_hooks(debugger, thread, verdict);
    step_take_arrival(debugger, thread, event == EVENT_STEPPED);
    if (debugger->step.phase == PHASE_DONE && !verdict->reason) {
        verdict->reason = CLEW_STOP_STEP;
        verdict->depth = debugger->step.depth;
    }
}

static bool take_exec(struct clew_debugger *debugger, clew_error *error)
{
    close_target(debugger);
    if (!open_target(debugger, error))
        return false;
    watches_refresh(debugger);
    if (debugger->callbacks.executed)
        debugger->callbacks.executed(debugger->callbacks.context, debugger->target->program);
    return true;
}

/* Lets the target show the stop. False if the process has moved on from under it. */
static bool halt(struct clew_debugger *debugger, int thread_id, const struct verdict *verdict,
                 clew_stop *stop)
{
    struct tracee *tracee = &debugger->tracee;
    tracee_stop_all(tracee);
    struct traced_thread *leader = tracee_thread(tracee, tracee->pid);
    struct traced_thread *thread = tracee_thread(tracee, thread_id);
    if (verdict->reason == CLEW_STOP_INTERRUPTED && !(thread && thread->is_stopped))
        thread = tracee_thread(tracee, tracee_live_thread(tracee));
    if (leader && leader->is_stopped && leader->event == EVENT_EXEC) {
        debugger->wants_stop |= verdict->reason == CLEW_STOP_INTERRUPTED;
        return false;
    }
    if (!thread || !thread->is_stopped)
        return false;

    /* A breakpoint that is set here now is for the next time. */
    if (!hooks_at(tracee, thread_pc(thread)) && !thread->event)
        thread->counted_pc = thread_pc(thread);
    debugger->is_running = false;
    tracee->was_told_to_suspend = false;
    debugger->focus_tid = thread->id;
    debugger->focus_pc = thread_pc(thread);
    debugger->focus_depth = verdict->depth;
    look_at_all(debugger, thread, verdict->reason == CLEW_STOP_SIGNAL ? &verdict->signal : NULL);
    *stop = (clew_stop){
        .reason = verdict->reason,
        .thread = clew_target_thread(debugger->target, 0),
        .breakpoint = verdict->breakpoint ? &verdict->breakpoint->public : NULL,
        .problem =
            verdict->problem[0] ? arena_strdup(&debugger->target->arena, verdict->problem) : NULL,
    };
    stop->signal = stop->thread ? stop->thread->signal : NULL;
    if (verdict->breakpoint && verdict->reason == CLEW_STOP_WATCHPOINT)
        watch_describe(debugger, verdict->breakpoint->watch, stop);
    if (debugger->step.phase != PHASE_NONE)
        step_describe(debugger, stop);
    step_end(debugger);
    breakpoints_retire_spent(debugger);
    return true;
}

enum outcome {
    GOES_ON,
    HAS_STOPPED,
    HAS_FAILED,
};

static enum outcome take_event(struct clew_debugger *debugger, struct traced_thread *thread,
                               clew_stop *stop, clew_error *error)
{
    struct tracee *tracee = &debugger->tracee;
    enum event event = thread->event;
    if (event == EVENT_VFORK) {
        lend_memory(tracee, thread);
        return GOES_ON;
    }
    if (event == EVENT_WATCHED && WATCH_TRAPS_FIRST) {
        thread_pass_watch(tracee, thread);
        return GOES_ON;
    }
    thread_enqueue(tracee, thread, EVENT_NONE);
    if (event == EVENT_EXEC)
        return take_exec(debugger, error) ? GOES_ON : HAS_FAILED;

    struct verdict verdict = {.depth = UINT32_MAX};
    int thread_id = thread->id;
    debugger->seen = NULL;
    if (event == EVENT_SIGNAL) {
        verdict.signal = signal_from_info(&thread->signal);
        verdict.reason = judge_signal(debugger, thread);
    } else {
        take_arrival(debugger, thread, event, &verdict);
    }
    return verdict.reason && halt(debugger, thread_id, &verdict, stop) ? HAS_STOPPED : GOES_ON;
}

static void send_on(struct clew_debugger *debugger, struct traced_thread *thread)
{
    debugger->seen = NULL;
    thread_go(&debugger->tracee, thread, step_wants_instruction(debugger, thread));
}

/* A step into an inlined call that starts right here moves nothing. */
static enum outcome take_request(struct clew_debugger *debugger, clew_stop *stop)
{
    const struct step *step = &debugger->step;
    bool has_stepped = step->phase == PHASE_DONE;
    struct verdict verdict = {.reason = has_stepped ? CLEW_STOP_STEP : CLEW_STOP_INTERRUPTED,
                              .depth = has_stepped ? step->depth : UINT32_MAX};
    debugger->wants_stop = false;
    if (halt(debugger, step->phase ? step->runner.thread_id : debugger->focus_tid, &verdict, stop))
        return HAS_STOPPED;
    step_end(debugger);
    return GOES_ON;
}

static enum outcome run_until_stop(struct clew_debugger *debugger, int timeout_ms, clew_stop *stop,
                                   clew_error *error)
{
    struct tracee *tracee = &debugger->tracee;
    uint64_t deadline = timeout_ms < 0 ? UINT64_MAX : milliseconds_now() + (uint64_t)timeout_ms;
    bool has_listened = false;
    enum outcome outcome = GOES_ON;
    for (unsigned turn = 1; outcome == GOES_ON; turn++) {
        if (tracee->has_ended) {
            *stop = (clew_stop){.reason = CLEW_STOP_ENDED, .status = tracee->status};
            return HAS_STOPPED;
        }
        bool may_move = reclaim_memory(tracee);
        bool has_event = may_move && tracee->eventful.first;
        bool has_idler = may_move && tracee->idle.first;
        if (debugger->step.phase == PHASE_DONE || (debugger->wants_stop && !has_event)) {
            outcome = take_request(debugger, stop);
        } else if (has_event) {
            outcome = take_event(debugger, queue_pop(&tracee->eventful), stop, error);
        } else if (has_idler && turn < TURNS_BETWEEN_LOOKS + tracee->threads.count) {
            send_on(debugger, queue_pop(&tracee->idle));
        } else {
            uint64_t now = timeout_ms < 0 ? 0 : milliseconds_now();
            if (atomic_exchange(&debugger->wants_return, false) ||
                (has_listened && now >= deadline))
                break;
            uint64_t longest = has_idler ? 0 : may_move ? UINT64_MAX : BORROWER_POLL_MILLISECONDS;
            tracee_listen(tracee, min_u64(longest, deadline - min_u64(now, deadline)));
            has_listened = true;
            turn = 0;
        }
    }
    return outcome;
}

bool clew_debugger_wait(clew_debugger *debugger, int timeout_ms, clew_stop *stop, clew_error *error)
{
    *stop = (clew_stop){0};
    if (!debugger->is_running)
        return fail(error, CLEW_ERROR_ARGUMENT, "no program is running");
    sigset_t mask = listening_begin();
    enum outcome outcome = run_until_stop(debugger, timeout_ms, stop, error);
    listening_end(&debugger->tracee, &mask);
    if (outcome == HAS_FAILED || stop->reason == CLEW_STOP_ENDED)
        clew_debugger_detach(debugger);
    return outcome != HAS_FAILED;
}

static void resume(struct clew_debugger *debugger)
{
    struct tracee *tracee = &debugger->tracee;
    breakpoints_free_spent(debugger);
    watches_refresh(debugger);
    signals_settle(debugger);
    debugger->is_unrelocated = false;
    debugger->is_running = true;
    debugger->wants_stop = false;
    sigset_t mask = listening_begin();
    /* What happened while the threads were being stopped comes first. */
    for (size_t left = tracee->threads.count;
         left && tracee->idle.first && !tracee->borrower && !tracee->eventful.first &&
         debugger->step.phase != PHASE_DONE;
         left--)
        send_on(debugger, queue_pop(&tracee->idle));
    listening_end(tracee, &mask);
}

bool clew_debugger_resume(clew_debugger *debugger, clew_error *error)
{
    if (!check_stopped(debugger, error))
        return false;
    resume(debugger);
    return true;
}

bool clew_debugger_step(clew_debugger *debugger, const clew_thread *thread, clew_frame *frame,
                        clew_step step, clew_error *error)
{
    if (!check_stopped(debugger, error) || !step_plan(debugger, thread, frame, step, error))
        return false;
    resume(debugger);
    return true;
}

static void rouse(struct clew_debugger *debugger, atomic_bool *wish)
{
    int saved = errno;
    *wish = true;
    syscall(SYS_tgkill, getpid(), debugger->owner_tid, SIGCHLD);
    errno = saved;
}

void clew_debugger_interrupt(clew_debugger *debugger)
{
    rouse(debugger, &debugger->wants_stop);
}

void clew_debugger_wake(clew_debugger *debugger)
{
    rouse(debugger, &debugger->wants_return);
}
