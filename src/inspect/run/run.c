/* Watching a program until it ends. */
#include <clew/run.h>

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "inspect/run/stand_in.h"
#include "inspect/stacks.h"
#include "target/proc.h"
#include "target/process/freeze.h"
#include "target/process/hold.h"
#include "target/process/launch.h"
#include "target/process/stops.h"
#include "target/process/traceable.h"
#include "target/signals.h"

struct watch {
    int pid;
    const clew_run_callbacks *callbacks;
    unsigned flags;
    const clew_options *options;
    struct stand_in stand_in;
    bool is_traced;
    bool has_crashed;
    bool has_ended;
    int status;
    int stopping_tid; /* took the last signal that stops; each thread then tells us of its stop */
    int stopped_by;   /* the signal of a stop that we have yet to join, or 0 */
};

bool clew_signal_asks_to_end(int number)
{
    return number == SIGHUP || number == SIGINT || number == SIGPIPE || number == SIGTERM;
}

/* The kernel resets the action of a fault that is blocked or ignored before it tells us of it. */
static bool is_crash(const struct watch *watch, int tid, int number)
{
    return signal_kills(number) && !clew_signal_asks_to_end(number) &&
           proc_signal_action(watch->pid, tid, number) == SIGNAL_KILLS;
}

static void gather_and_report(struct watch *watch, int tid, const siginfo_t *info)
{
    static const struct target_kind dying = {.register_set = freeze_register_set};
    clew_signal signal = signal_from_info(info);
    clew_error error = {0};
    struct freeze freeze;
    struct clew_target *target = NULL;
    clew_options offline = options_without_downloads(watch->options);
    const clew_options *options = needs_debug_info_early(watch->flags) ? &offline : watch->options;
    if (freeze_list(&freeze, watch->pid, &error)) {
        freeze.traces_already = true;
        if (freeze_stop(&freeze, &error))
            target = freeze_target(&freeze, &dying, tid, &signal, options, &error);
    }
    struct snapshot *snapshot = target ? take_snapshot(target, watch->flags, &error) : NULL;
    if (!snapshot && error.system_error == EACCES)
        error.remedy = "a program that is unreadable, or has called PR_SET_DUMPABLE, takes root";
    /* Its root, which may hold the debug files, goes with it; but a download must not hold it. */
    if (watch->options && watch->options->debuginfod)
        ptrace(PTRACE_CONT, tid, NULL, (long)signal.number);
    clew_stacks *stacks = snapshot ? snapshot_finish(snapshot, watch->flags, &error) : NULL;
    clew_target_close(target);
    freeze_free(&freeze);
    if (watch->callbacks->crashed)
        watch->callbacks->crashed(watch->callbacks->context, stacks, stacks ? NULL : &error);
    clew_stacks_free(stacks);
}

/* The report may be slow, or its output blocked, so the user must be able to end us meanwhile. */
static void report_crash(struct watch *watch, int tid, const siginfo_t *info)
{
    sigset_t heeded;
    sigemptyset(&heeded);
    for (int number = 1; number < SIGRTMIN; number++) {
        if (signal_is_fault(number) || (clew_signal_asks_to_end(number) && number != SIGPIPE))
            sigaddset(&heeded, number);
    }
    /* A fault that was sent to the whole group is not ours. */
    if (sigismember(&heeded, info->si_signo)) {
        sigset_t only = signal_set_of(info->si_signo);
        sigtimedwait(&only, NULL, &(struct timespec){0});
    }
    watch->has_crashed = true;
    sigprocmask(SIG_UNBLOCK, &heeded, NULL);
    gather_and_report(watch, tid, info);
    sigprocmask(SIG_BLOCK, &heeded, NULL);
}

static void on_signal(struct watch *watch, int tid, int number)
{
    siginfo_t info;
    if (signal_stops(number))
        watch->stopping_tid = tid;
    if (!watch->has_crashed && is_crash(watch, tid, number) &&
        ptrace(PTRACE_GETSIGINFO, tid, NULL, &info) == 0)
        report_crash(watch, tid, &info);
    resume_endless_wait(tid);
    ptrace(PTRACE_CONT, tid, NULL, (long)number);
}

/* seccomp kills without showing its signal to a tracer, but the thread stops on its way out. */
static void on_thread_exit(struct watch *watch, int tid)
{
    unsigned long status = 0;
    ptrace(PTRACE_GETEVENTMSG, tid, NULL, &status);
    if (!watch->has_crashed && WTERMSIG((int)status) == SIGSYS &&
        (proc_task_flags(watch->pid, tid) & TASK_DUMPS_CORE))
        report_crash(watch, tid, &(siginfo_t){.si_signo = SIGSYS, .si_code = SECCOMP_CODE});
    ptrace(PTRACE_CONT, tid, NULL, NULL);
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

/* A child that is no thread must be let go before we end, or it would be killed. */
static void on_clone(const struct watch *watch, int tid)
{
    int child = new_child_of(tid, PTRACE_EVENT_CLONE);
    if (child && !is_thread_of(watch->pid, child))
        release_at_next_stop(child);
    ptrace(PTRACE_CONT, tid, NULL, NULL);
}

static void on_stop(struct watch *watch, int tid, int status)
{
    int number = WSTOPSIG(status);
    int event = status >> 16;
    if (event == 0) {
        on_signal(watch, tid, number);
    } else if (event == PTRACE_EVENT_EXEC) {
        on_exec(watch);
    } else if (event == PTRACE_EVENT_EXIT) {
        on_thread_exit(watch, tid);
    } else if (event == PTRACE_EVENT_CLONE) {
        on_clone(watch, tid);
    } else if (!is_thread_of(watch->pid, tid)) {
        ptrace(PTRACE_DETACH, tid, NULL, NULL); /* a child that stops ahead of its parent */
    } else {
        resume_endless_wait(tid);
        if (tid == watch->stopping_tid)
            watch->stopped_by = signal_stops(number) ? number : 0;
        ptrace(signal_stops(number) ? PTRACE_LISTEN : PTRACE_CONT, tid, NULL, NULL);
    }
}

static void on_event(struct watch *watch, int tid, int status)
{
    if (tid == watch->stand_in.bystander.pid)
        return;
    if (WIFCONTINUED(status)) {
        watch->stopped_by = 0;
    } else if (!WIFSTOPPED(status)) {
        watch->has_ended = tid == watch->pid;
        watch->status = status;
    } else if (watch->is_traced) {
        on_stop(watch, tid, status);
    } else {
        watch->stopped_by = WSTOPSIG(status);
    }
}

static void watch_until_end(struct watch *watch, const sigset_t *awaited)
{
    while (!watch->has_ended) {
        int status;
        siginfo_t info;
        /* Signals come first, so that a program with endless events still gets them. */
        bool has_signal = sigtimedwait(awaited, &info, &(struct timespec){0}) > 0;
        int tid = has_signal ? 0 : waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED | __WALL);
        if (tid > 0) {
            on_event(watch, tid, status);
        } else if (!has_signal && watch->stopped_by) {
            stand_in_stop(&watch->stand_in, watch->stopped_by);
            watch->stopped_by = 0;
        } else if ((has_signal || sigwaitinfo(awaited, &info) > 0) && info.si_signo != SIGCHLD) {
            stand_in_pass_on(&watch->stand_in, &info);
        }
    }
}

bool clew_run(char *const *argv, const clew_run_callbacks *callbacks, unsigned flags,
              const clew_options *options, int *status, clew_error *error)
{
    sigset_t awaited;
    sigfillset(&awaited);
    struct arena arena = {0};
    struct launch_plan plan = {
        .program = find_command(argv[0], &arena),
        .argv = argv,
        .options =
            PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL,
        .keeps_privileges = true,
    };
    sigprocmask(SIG_BLOCK, &awaited, &plan.signals.blocked);
    /* Were it ignored, the kernel would reap the program unseen. */
    struct sigaction on_child;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
    plan.signals.ignores_children = on_child.sa_handler == SIG_IGN;

    struct bystander bystander = bystander_start();
    struct launch launch;
    bool has_run = launch_start(&launch, &plan, error);
    arena_release(&arena);
    if (has_run) {
        struct watch watch = {.pid = launch.pid,
                              .callbacks = callbacks,
                              .flags = flags,
                              .options = options,
                              .stand_in = {launch.pid, bystander},
                              .is_traced = !launch.untraced_because};
        if (flags & CLEW_HAND_OVER_DESCRIPTORS)
            proc_close_inherited(STDERR_FILENO);
        say_untraced(&watch, launch.untraced_because);
        watch_until_end(&watch, &awaited);
        *status = watch.status;
        has_run = launch_finish(&launch, argv[0], error);
    }
    bystander_end(&bystander);
    /* Signals that came with the program's end were its own. */
    while (sigtimedwait(&awaited, NULL, &(struct timespec){0}) > 0)
        continue;
    sigaction(SIGCHLD, &on_child, NULL);
    sigprocmask(SIG_SETMASK, &plan.signals.blocked, NULL);
    return has_run;
}
