#include "target/process/hold.h"

#include <errno.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/workers.h"
#include "module/go_table.h"
#include "target/proc.h"
#include "target/process/freeze.h"
#include "target/process/refusal.h"
#include "target/process/stops.h"
#include "target/process_space.h"

#define REAPING_INTERVAL_MILLISECONDS 50
#define MOST_ATTEMPTS 5

/* A thread that has woken during this many walks of its stack is stopped. */
#define MOST_SPARING_ROUNDS 3

struct hold {
    struct freeze freeze;
    struct arena arena;
    bool has_tracer;
    pthread_t tracer;
    sem_t has_stopped;
    sem_t may_go_on;
    bool is_held;
    bool is_over;
    enum hold_manner manner;
    unsigned round;
    clew_error *error;
};

/* ptrace cannot let go of a thread that has not stopped, but the exit of its tracer does. */
static void *trace(void *argument)
{
    struct hold *hold = argument;
    while (!hold->is_over) {
        hold->is_held = freeze_stop(&hold->freeze, hold->error);
        sem_post(&hold->has_stopped);
        while (sem_wait(&hold->may_go_on) != 0)
            continue;
    }
    freeze_release(&hold->freeze);
    return NULL;
}

/*
 * An exec waits until the threads that it killed are reaped, which for those we trace is up to us,
 * and holds a lock that PTRACE_SEIZE waits for. Only another of our threads can break that circle.
 */
static void reap_dead_threads(int pid)
{
    struct arena arena = {0};
    struct vector listed = vector_in(&arena);
    proc_list_threads(pid, &listed);
    const int *tids = listed.items;
    for (size_t i = 0; i < listed.count; i++) {
        clew_thread thread = {.id = tids[i]};
        if (thread.id != pid && proc_read_state(pid, &thread, &arena) &&
            state_is_dead(thread.state))
            waitpid(thread.id, NULL, WNOHANG | __WALL);
    }
    arena_release(&arena);
}

static bool start_tracer(struct hold *hold)
{
    sem_init(&hold->has_stopped, 0, 0);
    sem_init(&hold->may_go_on, 0, 0);
    errno = thread_start(&hold->tracer, trace, hold);
    hold->has_tracer = !errno;
    return hold->has_tracer || fail_errno(hold->error, "cannot start a thread");
}

static bool await_tracer(struct hold *hold)
{
    for (;;) {
        struct timespec deadline = time_of_day_after(REAPING_INTERVAL_MILLISECONDS);
        if (sem_timedwait(&hold->has_stopped, &deadline) == 0)
            return hold->is_held;
        reap_dead_threads(hold->freeze.pid);
    }
}

static bool stop(struct hold *hold)
{
    for (struct held_thread *held = hold->freeze.first; held; held = held->next) {
        if (hold->manner == HOLD_SPARINGLY && is_fragile_call(held->thread.system_call))
            freeze_try_to_spare(&hold->freeze, held);
    }
    return start_tracer(hold) && await_tracer(hold);
}

static void let_go(struct hold *hold)
{
    hold->is_over = true;
    if (hold->has_tracer) {
        sem_post(&hold->may_go_on);
        pthread_join(hold->tracer, NULL);
    }
    freeze_free(&hold->freeze);
    arena_release(&hold->arena);
}

static void release(struct clew_target *target)
{
    let_go(CONTAINER_OF(target->owner, struct hold, freeze));
}

/* /proc tells where threads sleep only to those who may trace them. */
static bool may_read(struct freeze *freeze, clew_error *error)
{
    int tid = freeze_live_thread(freeze);
    return proc_read(freeze->pid, tid, "syscall", &freeze->arena) || errno == ENOENT ||
           errno == ESRCH || fail_refused(freeze->pid, tid, EACCES, error);
}

static struct clew_target *try_to_hold(int pid, enum hold_manner manner,
                                       const clew_options *options, clew_error *error)
{
    static const struct target_kind held_process = {.register_set = freeze_register_set,
                                                    .release = release};
    struct hold *hold = ARENA_NEW_OWNER(struct hold, arena);
    if (!hold) {
        fail_no_memory(error);
        return NULL;
    }
    hold->error = error;
    hold->manner = manner;
    struct clew_target *target = NULL;
    if (freeze_list(&hold->freeze, pid, error) &&
        (manner == HOLD_NONE ? may_read(&hold->freeze, error) : stop(hold)))
        target = freeze_target(&hold->freeze, &held_process, 0, NULL, options, error);
    if (!target)
        let_go(hold);
    return target;
}

struct clew_target *process_hold(int pid, enum hold_manner manner, const clew_options *options,
                                 clew_error *error)
{
    pid = proc_process_of(pid);
    if (pid == getpid() && manner != HOLD_NONE) {
        fail(error, CLEW_ERROR_ARGUMENT, "a process cannot stop itself");
        return NULL;
    }
    /* An execve that was under way kills the threads that we had stopped, /proc entries and all. */
    clew_error failure = {.system_error = ENOENT};
    for (int i = 0;
         i < MOST_ATTEMPTS && (failure.system_error == ENOENT || failure.system_error == ESRCH);
         i++) {
        failure = (clew_error){0};
        struct clew_target *target = try_to_hold(pid, manner, options, &failure);
        if (target)
            return target;
    }
    fail_with(error, failure);
    return NULL;
}

/* Without the goroutine's register, a walk of Go's frames may end early and yet seem whole. */
static bool needed_no_registers(struct address_space *space, const clew_thread *thread)
{
    for (size_t i = 0; i < thread->frame_count; i++) {
        const clew_stack_frame *frame = &thread->frames[i];
        struct go_code code;
        if (frame->found_by > CLEW_FOUND_BY_SIGNAL || space->find_go_code(space, frame->pc, &code))
            return false;
    }
    return thread->end == CLEW_END_OUTERMOST;
}

/* A thread that is spared can end the others, by exit or by exec. */
static bool is_lost(struct hold *hold)
{
    return hold->manner == HOLD_SPARINGLY && freeze_has_lost_threads(&hold->freeze);
}

bool hold_vouches_for(struct clew_target *target, const clew_stacks *stacks)
{
    struct hold *hold = CONTAINER_OF(target->owner, struct hold, freeze);
    bool is_sure = true;
    hold->round++;
    for (size_t i = 0; i < stacks->thread_count; i++) {
        const clew_thread *thread = &stacks->threads[i];
        struct held_thread *held = table_get(&hold->freeze.by_id, (uint64_t)thread->id);
        if (!held->is_spared)
            continue;
        bool has_woken = freeze_has_woken(&hold->freeze, held);
        if (!has_woken && needed_no_registers(&target->space->unwinding, thread))
            continue;
        is_sure = held->is_spared = false;
        if (has_woken && hold->round < MOST_SPARING_ROUNDS)
            freeze_try_to_spare(&hold->freeze, held);
    }
    return is_sure && !is_lost(hold);
}

/* Returns a thread that is alive; or 0 if the hold cannot go on. */
static int stop_more(struct hold *hold)
{
    hold->error = NULL;
    sem_post(&hold->may_go_on);
    return await_tracer(hold) && !is_lost(hold) ? freeze_live_thread(&hold->freeze) : 0;
}

struct clew_target *hold_tighter(struct clew_target *target, const clew_options *options,
                                 clew_error *error)
{
    struct hold *hold = CONTAINER_OF(target->owner, struct hold, freeze);
    int pid = target->pid;
    int tid = stop_more(hold);
    if (!tid) {
        clew_target_close(target);
        return process_hold(pid, HOLD_ALL, options, error);
    }
    target_forget(target);
    process_space_move_on(target->space, tid);
    space_visit_again(target->space);
    freeze_add_threads(&hold->freeze, target, 0, NULL);
    return target;
}

clew_target *clew_target_hold(int pid, const clew_options *options, clew_error *error)
{
    clew_options offline = options_without_downloads(options);
    return process_hold(pid, HOLD_ALL, &offline, error);
}
