/* The stacks of a process that goes on afterwards. */
#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/workers.h"
#include "target/proc.h"
#include "target/process/freeze.h"
#include "target/process/refusal.h"

#define REAPING_INTERVAL_MILLISECONDS 50

struct capture {
    struct freeze freeze;
    const clew_options *options;
    clew_error *error;
    struct snapshot *snapshot;
};

/* ptrace cannot let go of a thread that has not stopped, but the exit of its tracer does. */
static void *trace(void *argument)
{
    struct capture *capture = argument;
    if (freeze_stop(&capture->freeze, capture->error))
        capture->snapshot =
            freeze_unwind(&capture->freeze, 0, NULL, capture->options, capture->error);
    freeze_release(&capture->freeze);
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

static void stop_and_unwind(struct capture *capture)
{
    pthread_t tracer;
    int failure = thread_start(&tracer, trace, capture);
    if (failure) {
        errno = failure;
        fail_errno(capture->error, "cannot start a thread");
        return;
    }
    for (;;) {
        struct timespec deadline = time_of_day_after(REAPING_INTERVAL_MILLISECONDS);
        if (pthread_timedjoin_np(tracer, NULL, &deadline) != ETIMEDOUT)
            return;
        reap_dead_threads(capture->freeze.pid);
    }
}

/* /proc tells where threads sleep only to those who may trace them. */
static bool may_read(struct freeze *freeze, clew_error *error)
{
    int tid = freeze_live_thread(freeze);
    return proc_read(freeze->pid, tid, "syscall", &freeze->arena) || errno == ENOENT ||
           errno == ESRCH || fail_refused(freeze->pid, tid, EACCES, error);
}

/* A thread's id stands for its process. */
static int process_of(int id)
{
    struct arena arena = {0};
    int pid = (int)proc_status_number(proc_read(id, 0, "status", &arena), "\nTgid:", 10);
    arena_release(&arena);
    return pid ? pid : id;
}

clew_stacks *clew_process_stacks(int pid, unsigned flags, const clew_options *options,
                                 clew_error *error)
{
    pid = process_of(pid);
    if (pid == getpid() && !(flags & CLEW_NO_STOP)) {
        fail(error, CLEW_ERROR_ARGUMENT, "a process cannot stop itself");
        return NULL;
    }
    struct capture capture = {.options = options, .error = error};
    if (freeze_list(&capture.freeze, pid, error)) {
        if (!(flags & CLEW_NO_STOP))
            stop_and_unwind(&capture);
        else if (may_read(&capture.freeze, error))
            capture.snapshot = freeze_unwind(&capture.freeze, 0, NULL, options, error);
    }
    freeze_free(&capture.freeze);
    return capture.snapshot ? snapshot_finish(capture.snapshot, flags, error) : NULL;
}
