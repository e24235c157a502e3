#include "debugger/control/life.h"

#include <sys/personality.h>
#include <unistd.h>

#include "debugger/control/debug_registers.h"
#include "debugger/control/events.h"
#include "debugger/control/patches.h"
#include "target/proc.h"
#include "target/process/freeze.h"
#include "target/process/launch.h"
#include "target/process/refusal.h"
#include "target/process/stops.h"

/* In the child. */
static bool take_streams(const int *streams)
{
    /* Copies first, since one stream may have the number that another is to get. */
    int copies[3];
    for (int i = 0; i < 3; i++)
        copies[i] = fcntl(streams[i], F_DUPFD_CLOEXEC, 3);
    for (int i = 0; i < 3; i++) {
        if (dup2(copies[i], i) < 0)
            return false;
    }
    return true;
}

static bool prepare_child(const void *context)
{
    const clew_launch *launch = context;
    if (!launch->randomizes_addresses)
        personality((unsigned)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
    if (launch->environment)
        environ = (char **)launch->environment;
    return (!launch->has_own_group || setpgid(0, 0) == 0) &&
           (!launch->streams || take_streams(launch->streams)) &&
           (!launch->folder || chdir(launch->folder) == 0);
}

bool tracee_is_of_our_cpu(struct tracee *tracee, clew_error *error)
{
    struct traced_thread *thread = tracee_thread(tracee, tracee_live_thread(tracee));
    return !thread ||
           thread_registers(thread).size >=
               HOST_ARCH->thread_status.word_count * sizeof(uint64_t) ||
           fail(error, CLEW_ERROR_UNSUPPORTED, "32-bit programs cannot be debugged");
}

/* Out of execve too: registers that are changed inside it would not stay so. */
static bool run_to_first_instruction(struct tracee *tracee)
{
    struct traced_thread *thread;
    while ((thread = tracee_await_thread(tracee, tracee->pid)) && thread->event != EVENT_EXEC)
        thread_resume(tracee, thread, PTRACE_CONT, true);
    if (thread)
        thread_resume(tracee, thread, PTRACE_SYSCALL, false);
    return tracee_await_thread(tracee, tracee->pid) != NULL;
}

static bool start(struct tracee *tracee, const struct launch_plan *plan, clew_error *error)
{
    struct launch child;
    if (!launch_start(&child, plan, error))
        return false;
    tracee_begin(tracee, child.pid);
    bool has_started = tracee_add_thread(tracee, child.pid) && !child.untraced_because &&
                       run_to_first_instruction(tracee);
    if (child.untraced_because)
        fail(error, CLEW_ERROR_DENIED, child.untraced_because);
    else if (!has_started)
        fail_with(error, (clew_error){.status = CLEW_ERROR_NO_PROCESS,
                                      .path = plan->argv[0],
                                      .what = "ended before it began"});
    if (launch_finish(&child, plan->argv[0], error) && has_started)
        return true;
    tracee_kill(tracee);
    return false;
}

bool tracee_launch(struct tracee *tracee, const clew_launch *launch, const sigset_t *mask,
                   clew_error *error)
{
    if (launch->folder && access(launch->folder, X_OK) != 0) {
        fail_errno(error, "cannot enter");
        if (error)
            error->path = launch->folder;
        return false;
    }
    struct arena arena = {0};
    struct launch_plan plan = {
        .program = find_command(launch->argv[0], &arena),
        .argv = launch->argv,
        .signals.blocked = *mask,
        .options = TRACE_OPTIONS | PTRACE_O_EXITKILL,
        .prepare = prepare_child,
        .context = launch,
    };
    if (plan.program && (launch->folder ? plan.program[0] != '/' : !strchr(plan.program, '/')))
        plan.program = file_real_path(plan.program, &arena);
    bool has_started = start(tracee, &plan, error);
    arena_release(&arena);
    return has_started;
}

bool tracee_attach(struct tracee *tracee, int pid, clew_error *error)
{
    pid = proc_process_of(pid);
    if (pid == getpid())
        return fail(error, CLEW_ERROR_ARGUMENT, "a process cannot debug itself");
    struct freeze freeze;
    bool is_held = freeze_list(&freeze, pid, error) && freeze_stop(&freeze, error);
    tracee_begin(tracee, pid);
    tracee->is_joined = true;
    /* Their stops have only been looked at, and are still to be told. */
    for (const struct held_thread *held = freeze.first; held; held = held->next) {
        if (held->is_seized && !tracee_add_thread(tracee, held->thread.id))
            is_held = fail_no_memory(error);
    }
    freeze_free(&freeze);
    tracee_stop_all(tracee);
    struct traced_thread *thread;
    for (size_t i = 0; (thread = tracee_thread_at(tracee, i)); i++)
        ptrace(PTRACE_SETOPTIONS, thread->id, NULL, (long)TRACE_OPTIONS);
    is_held =
        is_held &&
        (tracee->idle.first || tracee->eventful.first || fail_process_gone(pid, true, error)) &&
        (patches_start(tracee, tracee_live_thread(tracee)) ||
         fail_errno(error, "cannot open its memory"));
    if (!is_held)
        tracee_detach(tracee);
    return is_held;
}

/* The leader's end is not told while others live, so one that has exited cannot be waited for. */
static bool has_thread_to_reap(const struct tracee *tracee)
{
    const struct traced_thread *thread;
    for (size_t i = 0; (thread = tracee_thread_at(tracee, i)); i++) {
        if (!thread->is_stopped && (thread->id != tracee->pid || !thread->is_exiting))
            return true;
    }
    return false;
}

/* One that is killed meanwhile, as by a thread that we have let go, would stay at its last stop. */
static void let_go(struct tracee *tracee, struct traced_thread *thread)
{
    if (!thread->is_stopped) {
        if (tracee->is_joined)
            release_at_next_stop(thread->id);
        return;
    }
    if (thread->child)
        release_at_next_stop(thread->child);
    if (tracee_has_watches(tracee))
        debug_registers_clear(thread);
    if (!thread_resume(tracee, thread, PTRACE_DETACH, true))
        release_at_next_stop(thread->id);
}

void tracee_detach(struct tracee *tracee)
{
    tracee_stop_all(tracee);
    while (has_thread_to_reap(tracee))
        tracee_listen(tracee, UINT64_MAX);
    patches_undo(tracee, tracee->memory);
    struct traced_thread *leader = tracee_thread(tracee, tracee->pid);
    struct traced_thread *thread;
    for (size_t i = 0; (thread = tracee_thread_at(tracee, i)); i++) {
        if (thread != leader)
            let_go(tracee, thread);
    }
    if (leader)
        let_go(tracee, leader);
    tracee_end(tracee);
}

void tracee_kill(struct tracee *tracee)
{
    struct traced_thread *thread;
    for (size_t i = 0; (thread = tracee_thread_at(tracee, i)); i++)
        kill(thread->id, SIGKILL);
    while (tracee->threads.count)
        tracee_listen(tracee, UINT64_MAX);
    tracee_end(tracee);
}
