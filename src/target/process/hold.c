#include "target/process/hold.h"

#include <errno.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/workers.h"
#include "target/proc.h"
#include "target/process/freeze.h"
#include "target/process/refusal.h"

#define REAPING_INTERVAL_MILLISECONDS 50
#define MOST_ATTEMPTS 5

struct hold {
    struct freeze freeze;
    struct arena arena;
    bool has_tracer;
    pthread_t tracer;
    sem_t has_stopped;
    sem_t may_go_on;
    bool is_held;
    clew_error *error;
};

/* ptrace cannot let go of a thread that has not stopped, but the exit of its tracer does. */
static void *trace(void *argument)
{
    struct hold *hold = argument;
    hold->is_held = freeze_stop(&hold->freeze, hold->error);
    sem_post(&hold->has_stopped);
    while (sem_wait(&hold->may_go_on) != 0)
        continue;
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

static bool stop(struct hold *hold)
{
    sem_init(&hold->has_stopped, 0, 0);
    sem_init(&hold->may_go_on, 0, 0);
    errno = thread_start(&hold->tracer, trace, hold);
    if (errno)
        return fail_errno(hold->error, "cannot start a thread");
    hold->has_tracer = true;
    for (;;) {
        struct timespec deadline = time_of_day_after(REAPING_INTERVAL_MILLISECONDS);
        if (sem_timedwait(&hold->has_stopped, &deadline) == 0)
            return hold->is_held;
        reap_dead_threads(hold->freeze.pid);
    }
}

static void let_go(struct hold *hold)
{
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

static struct clew_target *try_to_hold(int pid, bool stops_nothing, const clew_options *options,
                                       clew_error *error)
{
    static const struct target_kind held_process = {.register_set = freeze_register_set,
                                                    .release = release};
    struct hold *hold = ARENA_NEW_OWNER(struct hold, arena);
    if (!hold) {
        fail_no_memory(error);
        return NULL;
    }
    hold->error = error;
    struct clew_target *target = NULL;
    if (freeze_list(&hold->freeze, pid, error) &&
        (stops_nothing ? may_read(&hold->freeze, error) : stop(hold)))
        target = freeze_target(&hold->freeze, &held_process, 0, NULL, options, error);
    if (!target)
        let_go(hold);
    return target;
}

struct clew_target *process_hold(int pid, bool stops_nothing, const clew_options *options,
                                 clew_error *error)
{
    pid = proc_process_of(pid);
    if (pid == getpid() && !stops_nothing) {
        fail(error, CLEW_ERROR_ARGUMENT, "a process cannot stop itself");
        return NULL;
    }
    /* An execve that was under way kills the threads that we had stopped, /proc entries and all. */
    clew_error failure = {.system_error = ENOENT};
    for (int i = 0;
         i < MOST_ATTEMPTS && (failure.system_error == ENOENT || failure.system_error == ESRCH);
         i++) {
        failure = (clew_error){0};
        struct clew_target *target = try_to_hold(pid, stops_nothing, options, &failure);
        if (target)
            return target;
    }
    fail_with(error, failure);
    return NULL;
}

clew_target *clew_target_hold(int pid, const clew_options *options, clew_error *error)
{
    clew_options offline = options_without_downloads(options);
    return process_hold(pid, false, &offline, error);
}
