/* Watching a program until it ends, and standing in for it meanwhile. */
#include <clew/run.h>

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "target/freeze.h"
#include "target/launch.h"
#include "target/proc.h"
#include "target/signals.h"
#include "target/traceable.h"

/* Two copies of a signal from one sender, this close together, were one signal to our group. */
#define SAME_SIGNAL_NANOSECONDS 100000000

struct delivery {
    int sender;
    int64_t time;
};

struct watch {
    int pid;
    const clew_run_callbacks *callbacks;
    unsigned flags;
    const clew_options *options;
    bool is_traced;
    bool has_crashed;
    bool has_ended;
    int status;
    bool is_stopped;     /* by job control */
    int our_stop_signal; /* which we have had, and not yet obeyed */
    struct delivery last_deliveries[NSIG];
};

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Whether the signal is in any of the masks that `keys`, up to a NULL, name in a thread's status.
 */
static bool status_has_signal(int pid, int tid, int number, const char *const *keys)
{
    struct arena arena = {0};
    const char *status = proc_read(pid, tid, "status", &arena);
    uint64_t mask = 0;
    for (; *keys; keys++)
        mask |= proc_status_number(status, *keys, 16);
    arena_release(&arena);
    return mask >> (number - 1) & 1;
}

bool clew_signal_asks_to_end(int number)
{
    return number == SIGHUP || number == SIGINT || number == SIGPIPE || number == SIGTERM;
}

/* The kernel resets the action of a fault that is blocked or ignored before it tells us of it. */
static bool is_crash(const struct watch *watch, int tid, int number)
{
    return signal_kills(number) && !clew_signal_asks_to_end(number) &&
           !status_has_signal(watch->pid, tid, number,
                              (const char *[]){"\nSigCgt:", "\nSigIgn:", NULL});
}

static void report_crash(struct watch *watch, int tid, const siginfo_t *info)
{
    clew_signal signal = signal_from_info(info);
    clew_error error;
    struct freeze freeze;
    struct snapshot *snapshot = NULL;
    if (freeze_list(&freeze, watch->pid, &error)) {
        freeze.traces_already = true;
        if (freeze_stop(&freeze, &error))
            snapshot = freeze_unwind(&freeze, tid, &signal, watch->options, &error);
    }
    freeze_free(&freeze);
    /* Its root, which may hold the debug files, goes with it; but a download must not hold it. */
    if (watch->options && watch->options->debuginfod)
        ptrace(PTRACE_CONT, tid, NULL, (long)signal.number);
    clew_stacks *stacks = snapshot ? snapshot_finish(snapshot, watch->flags, &error) : NULL;
    if (watch->callbacks->crashed)
        watch->callbacks->crashed(watch->callbacks->context, stacks, stacks ? NULL : &error);
    clew_stacks_free(stacks);
}

static void on_signal(struct watch *watch, int tid, int number)
{
    siginfo_t info;
    if (ptrace(PTRACE_GETSIGINFO, tid, NULL, &info) != 0)
        return;
    if (signal_was_sent(&info))
        watch->last_deliveries[number] = (struct delivery){info.si_pid, now()};
    if (!watch->has_crashed && is_crash(watch, tid, number)) {
        watch->has_crashed = true;
        report_crash(watch, tid, &info);
    }
    ptrace(PTRACE_CONT, tid, NULL, (long)number);
}

static void say_untraced(const struct watch *watch, const char *reason)
{
    if (reason && watch->callbacks->untraced)
        watch->callbacks->untraced(watch->callbacks->context, reason);
}

static void on_exec(struct watch *watch)
{
    const char *reason = NULL;
    if (program_gains_privileges(proc_path(watch->pid, 0, "exe").text)) {
        process_repeat_exec(watch->pid);
        reason = privileges_reason;
    } else if (process_has_leak_sanitizer(watch->pid)) {
        reason = "LeakSanitizer does not work under a tracer";
    }
    say_untraced(watch, reason);
    watch->is_traced = !reason;
    ptrace(reason ? PTRACE_DETACH : PTRACE_CONT, watch->pid, NULL, NULL);
}

static void on_stop(struct watch *watch, int tid, int status)
{
    int number = WSTOPSIG(status);
    int event = status >> 16;
    if (event == 0) {
        on_signal(watch, tid, number);
    } else if (event == PTRACE_EVENT_EXEC) {
        on_exec(watch);
    } else if (event != PTRACE_EVENT_STOP) {
        ptrace(PTRACE_CONT, tid, NULL, NULL);
    } else if (syscall(SYS_tgkill, watch->pid, tid, 0) != 0 && errno == ESRCH) {
        ptrace(PTRACE_DETACH, tid, NULL, NULL); /* made by clone, but not a thread */
    } else {
        watch->is_stopped = signal_stops(number);
        ptrace(watch->is_stopped ? PTRACE_LISTEN : PTRACE_CONT, tid, NULL, NULL);
    }
}

static void handle_events(struct watch *watch)
{
    int status;
    for (int tid; !watch->has_ended &&
                  (tid = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED | __WALL)) > 0;) {
        if (WIFCONTINUED(status)) {
            watch->is_stopped = false;
        } else if (!WIFSTOPPED(status)) {
            watch->has_ended = tid == watch->pid;
            watch->status = status;
        } else if (watch->is_traced) {
            on_stop(watch, tid, status);
        } else {
            watch->is_stopped = true;
        }
    }
}

/* The terminal signals our whole group, and so may a process; the program then has its own copy. */
static void pass_on(struct watch *watch, const siginfo_t *info)
{
    int number = info->si_signo;
    bool is_from_terminal = info->si_code == SI_KERNEL && number != SIGALRM &&
                            !(number == SIGHUP && getsid(0) == getpid());
    if (is_from_terminal || (signal_was_sent(info) && info->si_pid == getpid()))
        return;
    bool is_pending = status_has_signal(watch->pid, 0, number, (const char *[]){"\nShdPnd:", NULL});
    handle_events(watch);
    struct delivery *last = &watch->last_deliveries[number];
    bool was_delivered =
        last->sender == info->si_pid && now() - last->time < SAME_SIGNAL_NANOSECONDS;
    last->time = 0;
    if (watch->has_ended || was_delivered || (is_pending && number < SIGRTMIN))
        return;
    if (info->si_code == SI_QUEUE)
        sigqueue(watch->pid, number, info->si_value);
    else
        kill(watch->pid, number);
}

/* The shell is waiting for us to stop; but the program must get its own signal first. */
static void stop_with_program(struct watch *watch)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, watch->our_stop_signal);
    raise(watch->our_stop_signal);
    watch->our_stop_signal = 0;
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

static void watch_until_end(struct watch *watch, const sigset_t *awaited)
{
    for (handle_events(watch); !watch->has_ended; handle_events(watch)) {
        if (watch->is_stopped && watch->our_stop_signal)
            stop_with_program(watch);
        siginfo_t info;
        int number = sigwaitinfo(awaited, &info);
        if (number < 0 || number == SIGCHLD)
            continue;
        if (signal_stops(number) || number == SIGCONT)
            watch->our_stop_signal = number == SIGCONT ? 0 : number;
        pass_on(watch, &info);
    }
}

bool clew_run(char *const *argv, const clew_run_callbacks *callbacks, unsigned flags,
              const clew_options *options, int *status, clew_error *error)
{
    sigset_t awaited;
    sigfillset(&awaited);
    for (int number = 1; number < SIGRTMIN; number++) {
        if (signal_is_fault(number))
            sigdelset(&awaited, number);
    }
    struct inherited_signals inherited;
    sigprocmask(SIG_BLOCK, &awaited, &inherited.blocked);
    /* Were it ignored, the kernel would reap the program unseen. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited.on_child);

    struct launch launch;
    bool has_run = launch_start(&launch, argv, &inherited, error);
    if (has_run) {
        struct watch watch = {.pid = launch.pid,
                              .callbacks = callbacks,
                              .flags = flags,
                              .options = options,
                              .is_traced = !launch.untraced_because};
        if (callbacks->started)
            callbacks->started(callbacks->context, launch.pid);
        say_untraced(&watch, launch.untraced_because);
        watch_until_end(&watch, &awaited);
        *status = watch.status;
        has_run = launch_finish(&launch, argv[0], error);
    }
    /* Signals that came with the program's end were its own. */
    while (sigtimedwait(&awaited, NULL, &(struct timespec){0}) > 0)
        continue;
    sigaction(SIGCHLD, &inherited.on_child, NULL);
    sigprocmask(SIG_SETMASK, &inherited.blocked, NULL);
    return has_run;
}
