/* The stacks of our own threads. Each is called by a signal, and holds still in the handler. */
#include <errno.h>
#include <semaphore.h>
#include <signal.h>

#include "base/clock.h"
#include "base/turn.h"
#include "target/proc.h"
#include "target/self_snapshot.h"
#include "target/signals.h"

/* How often to look for threads that ended instead of answering. */
#define CHECK_MILLISECONDS 10

enum {
    CALLED,
    ANSWERING,
    HOLDING_STILL,
    DISMISSED,
};

struct member {
    atomic_uint state;
    const void *context;
    clew_thread thread;
    size_t place; /* 1 + its index in the snapshot, or 0 */
};

struct roll_call {
    struct snapshot *snapshot;
    struct arena arena;
    struct member *members;
    size_t count;
    sem_t answers;
};

static struct turn calling;
static _Atomic(struct roll_call *) current_call;
static atomic_uint handlers_inside;

static void hold_still(struct roll_call *call, const void *context)
{
    int tid = self_thread_id();
    for (struct member *member = call->members; member < call->members + call->count; member++) {
        unsigned expected = CALLED;
        if (member->thread.id != tid ||
            !atomic_compare_exchange_strong(&member->state, &expected, ANSWERING))
            continue;
        member->context = context;
        member->state = HOLDING_STILL;
        sem_post(&call->answers);
        while (member->state == HOLDING_STILL)
            futex_wait(&member->state, HOLDING_STILL);
    }
}

static void answer(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    int saved_errno = errno;
    handlers_inside++;
    struct roll_call *call = current_call;
    if (call)
        hold_still(call, context);
    if (--handlers_inside == 0)
        futex_wake_all(&handlers_inside);
    errno = saved_errno;
}

static bool take_signal(int number, clew_error *error)
{
    struct sigaction before;
    struct sigaction ours = {.sa_sigaction = answer,
                             .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&ours.sa_mask);
    bool is_usable = !signal_is_fault(number) && sigaction(number, NULL, &before) == 0;
    if (is_usable && before.sa_handler != SIG_DFL && before.sa_handler != SIG_IGN &&
        before.sa_sigaction != answer)
        return fail(error, CLEW_ERROR_ARGUMENT, "the signal has another handler");
    return (is_usable && sigaction(number, &ours, NULL) == 0) ||
           fail(error, CLEW_ERROR_ARGUMENT, "that signal cannot be used");
}

static bool send_signal(const struct member *member, int number)
{
    return syscall(SYS_tgkill, getpid(), member->thread.id, number) == 0 || errno != ESRCH;
}

static bool list_members(struct roll_call *call, int wanted, clew_error *error)
{
    struct vector listed = vector_in(&call->arena);
    if (wanted)
        VECTOR_PUSH(&listed, wanted);
    else if (!proc_list_threads(getpid(), &listed))
        return fail_errno(error, "cannot list the threads in /proc");
    const int *tids = listed.items;
    call->members = ARENA_ARRAY(&call->arena, struct member, listed.count);
    for (size_t i = 0; call->members && i < listed.count; i++) {
        clew_thread thread = {.id = tids[i]};
        struct frame unused;
        proc_read_state(getpid(), &thread, &call->arena);
        proc_read_sleep(getpid(), &thread, &unused, &call->arena);
        if (!state_is_dead(thread.state))
            call->members[call->count++].thread = thread;
    }
    return !call->arena.exhausted || fail_no_memory(error);
}

static void add_member(struct roll_call *call, struct member *member, clew_thread thread,
                       const struct frame *frame)
{
    snapshot_add_thread(call->snapshot, thread, frame);
    member->place = call->snapshot->threads.count;
    member->state = DISMISSED;
    futex_wake_all(&member->state);
}

static void add_answered(struct roll_call *call, struct member *member)
{
    clew_thread thread = member->thread;
    struct frame frame;
    thread.was_stopped = true;
    self_frame_of_context(&frame, member->context);
    add_member(call, member, thread, &frame);
}

static void add_silent(struct roll_call *call, struct member *member)
{
    clew_thread thread = member->thread;
    struct frame frame;
    bool is_asleep = proc_read_sleep(getpid(), &thread, &frame, &call->arena);
    thread.end = CLEW_END_RUNNING;
    add_member(call, member, thread, is_asleep ? &frame : NULL);
}

static bool stop_waiting_for(struct member *member)
{
    unsigned expected = CALLED;
    return atomic_compare_exchange_strong(&member->state, &expected, DISMISSED);
}

/* Deals with those that have answered or ended, and returns whether any are left. */
static bool take_answers(struct roll_call *call, bool is_late)
{
    bool any_left = false;
    for (struct member *member = call->members; member < call->members + call->count; member++) {
        if (member->state == HOLDING_STILL)
            add_answered(call, member);
        else if (member->state == CALLED && !send_signal(member, 0))
            stop_waiting_for(member);
        else if (is_late && stop_waiting_for(member))
            add_silent(call, member);
        any_left |= member->state != DISMISSED;
    }
    return any_left;
}

static void await_answer(struct roll_call *call)
{
    struct timespec until = time_of_day_after(CHECK_MILLISECONDS);
    sem_timedwait(&call->answers, &until);
    while (sem_trywait(&call->answers) == 0)
        continue;
}

/* Nothing here takes a lock that a thread which is holding still could have. */
static void call_roll(struct roll_call *call, const clew_thread_request *request)
{
    sem_init(&call->answers, 0, 0);
    current_call = call;
    for (size_t i = 0; i < call->count; i++) {
        if (call->members[i].state == CALLED)
            send_signal(&call->members[i], request->signal);
    }
    uint64_t deadline = milliseconds_now() + request->timeout_ms;
    while (take_answers(call, milliseconds_now() > deadline))
        await_answer(call);
    current_call = NULL;
    for (unsigned inside; (inside = handlers_inside);)
        futex_wait(&handlers_inside, inside);
    sem_destroy(&call->answers);
}

/* They were added as they answered. */
static void restore_order(struct roll_call *call)
{
    struct vector *threads = &call->snapshot->threads;
    const clew_thread *added = VECTOR_FREEZE(threads, clew_thread, &call->arena);
    if (!added || call->snapshot->arena.exhausted)
        return;
    threads->count = 0;
    for (size_t i = 0; i < call->count; i++) {
        if (call->members[i].place)
            VECTOR_PUSH(threads, added[call->members[i].place - 1]);
    }
}

static void gather(struct roll_call *call, const clew_thread_request *request,
                   const struct frame *own_frame)
{
    static int last_process;
    struct thread_name name;
    clew_thread own = self_thread(&name);
    /* First, so that the usual modules are open before any thread waits for them. */
    for (size_t i = 0; i < call->count; i++) {
        if (call->members[i].thread.id == own.id)
            add_member(call, &call->members[i], own, own_frame);
    }
    turn_take(&calling);
    if (last_process && last_process != getpid()) /* fork leaves the other threads behind */
        handlers_inside = 0;
    last_process = getpid();
    call_roll(call, request);
    turn_end(&calling);
    restore_order(call);
}

NEVER_INLINE clew_stacks *clew_self_stacks(const clew_thread_request *request, unsigned flags,
                                           const clew_options *options, clew_error *error)
{
    struct frame own_frame;
    self_capture_caller(&own_frame);
    struct roll_call call = {0};
    if (take_signal(request->signal, error) && list_members(&call, request->thread_id, error) &&
        (call.snapshot = self_snapshot_begin(options, error)))
        gather(&call, request, &own_frame);
    arena_release(&call.arena);
    clew_stacks *stacks = call.snapshot ? snapshot_finish(call.snapshot, flags, error) : NULL;
    if (!stacks || stacks->thread_count)
        return stacks;
    clew_stacks_free(stacks);
    fail(error, CLEW_ERROR_NO_PROCESS, "the process has no such thread");
    return NULL;
}
