#include "debugger/control/events.h"

#include <errno.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "debugger/control/detours.h"
#include "debugger/control/status.h"
#include "target/proc.h"
#include "target/process/stops.h"
#include "target/signals.h"

/* SIGCHLD may go to another of the caller's threads, or be ignored. */
#define LONGEST_SLEEP_MILLISECONDS 10

/* The next stop often comes sooner than a sleeping core can be woken. */
#define POLLS_BEFORE_SLEEP 100

static bool poll_thread(struct tracee *tracee, struct traced_thread *thread)
{
    int status = 0;
    int found = waitpid(thread->id, &status, WNOHANG | __WALL);
    if (found > 0 && WIFSTOPPED(status))
        take_stop(tracee, thread, status);
    else if (found > 0)
        take_end(tracee, thread, status);
    else if (found < 0 && errno == ECHILD)
        take_end(tracee, thread, 0); /* it called execve, or somebody else has reaped it */
    return found != 0;
}

/* A new thread may stop before its parent tells us of it, or its parent may be killed first. */
static void adopt_threads(struct tracee *tracee)
{
    struct arena arena = {0};
    struct vector listed = vector_in(&arena);
    proc_list_threads(tracee->pid, &listed);
    const int *ids = listed.items;
    for (size_t i = 0; i < listed.count; i++) {
        if (!tracee_thread(tracee, ids[i]) && peek_at_news(ids[i]) == NEWS_SOME)
            tracee_add_thread(tracee, ids[i]);
    }
    arena_release(&arena);
}

/* The first news may be of a child that is not ours to take, and hide the rest. */
static bool poll_each_thread(struct tracee *tracee)
{
    for (int round = 0; round < 2; round++) {
        struct traced_thread *thread;
        for (size_t i = 0; (thread = tracee_thread_at(tracee, i)); i++) {
            if (poll_thread(tracee, thread))
                return true;
        }
        if (round == 0)
            adopt_threads(tracee);
    }
    return false;
}

void tracee_listen(struct tracee *tracee, uint64_t most_milliseconds)
{
    siginfo_t news = {0};
    int failure = 0;
    for (int i = 0; i < POLLS_BEFORE_SLEEP && !news.si_pid && !failure; i++) {
        if (i > 0 && (!most_milliseconds || tracee->is_quiet))
            break;
        if (i > 0)
            sched_yield();
        failure = waitid(P_ALL, 0, &news, WEXITED | WNOHANG | WNOWAIT | __WALL | __WNOTHREAD);
    }
    struct traced_thread *thread = tracee_thread(tracee, news.si_pid);
    tracee->is_quiet = false;
    if (thread ? poll_thread(tracee, thread) : (news.si_pid || failure) && poll_each_thread(tracee))
        return;
    tracee->took_foreign_signal |= news.si_pid != 0;
    tracee->is_quiet = true;
    sigset_t child = signal_set_of(SIGCHLD);
    struct timespec sleep =
        timespec_of_milliseconds(min_u64(most_milliseconds, LONGEST_SLEEP_MILLISECONDS));
    sigtimedwait(&child, NULL, &sleep);
}

void tracee_stop_all(struct tracee *tracee)
{
    /* A thread that is started meanwhile stops by itself. */
    struct traced_thread *thread;
    for (size_t i = 0; (thread = tracee_thread_at(tracee, i)); i++) {
        if (!thread->is_stopped && !thread->is_exiting)
            ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL);
    }
    while (tracee->running_count && !tracee->has_ended)
        tracee_listen(tracee, UINT64_MAX);
    detours_make_room(tracee);
}

struct traced_thread *tracee_await_thread(struct tracee *tracee, int id)
{
    struct traced_thread *thread;
    while ((thread = tracee_thread(tracee, id)) && !thread->is_stopped && !thread->is_exiting)
        tracee_listen(tracee, UINT64_MAX);
    return thread && thread->is_stopped ? thread : NULL;
}

sigset_t listening_begin(void)
{
    sigset_t child = signal_set_of(SIGCHLD);
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, &child, &mask);
    return mask;
}

void listening_end(struct tracee *tracee, const sigset_t *mask)
{
    if (tracee->took_foreign_signal)
        kill(getpid(), SIGCHLD);
    tracee->took_foreign_signal = false;
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}
