#include "debugger/control/events.h"

#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "debugger/control/children.h"
#include "debugger/control/debug_registers.h"
#include "debugger/control/detours.h"
#include "debugger/control/trap_flag.h"
#include "target/proc.h"
#include "target/process/stops.h"
#include "target/signals.h"

/* SIGCHLD may go to another of the caller's threads, or be ignored. */
#define LONGEST_SLEEP_MILLISECONDS 10

/* The next stop often comes sooner than a sleeping core can be woken. */
#define POLLS_BEFORE_SLEEP 100

#define SYSTEM_CALL_STOP (SIGTRAP | 0x80)

static void take_end(struct tracee *tracee, struct traced_thread *thread, int status)
{
    /* If the leader has gone ahead, a thread that calls execve takes its place. */
    if (!tracee_thread(tracee, tracee->pid) &&
        ptrace(PTRACE_INTERRUPT, tracee->pid, NULL, NULL) == 0)
        tracee_add_thread(tracee, tracee->pid);
    /* The leader's end is told last, unless it has gone ahead. */
    bool is_last = thread->id == tracee->pid || tracee->threads.count == 1;
    tracee_remove_thread(tracee, thread);
    if (is_last) {
        tracee->has_ended = true;
        tracee->status = status;
    }
}

/* Whichever thread called execve has become the leader, and the others are gone. */
static struct traced_thread *take_exec(struct tracee *tracee)
{
    for (size_t i = tracee->threads.count; i-- > 0;) {
        struct traced_thread *thread = tracee_thread_at(tracee, i);
        if (thread->id != tracee->pid && syscall(SYS_tkill, thread->id, 0) != 0)
            tracee_remove_thread(tracee, thread);
    }
    struct traced_thread *leader = tracee_thread(tracee, tracee->pid);
    *leader = (struct traced_thread){.id = tracee->pid, .is_stopped = true};
    memset(tracee->watches, 0, sizeof tracee->watches);
    patches_lift(tracee, true); /* a child may live on in the old memory */
    patches_start(tracee, tracee->pid);
    return leader;
}

/* A stop that we asked for is told before a trap that came first. */
static bool has_queued_trap(const struct traced_thread *thread)
{
    siginfo_t queued[16];
    struct {
        uint64_t first;
        uint32_t flags;
        int32_t count;
    } wanted = {0, 0, COUNT_OF(queued)};
    for (long count; (count = ptrace(PTRACE_PEEKSIGINFO, thread->id, &wanted, queued)) > 0;) {
        for (long i = 0; i < count; i++) {
            if (queued[i].si_signo == SIGTRAP && queued[i].si_code > 0)
                return true;
        }
        wanted.first += (uint64_t)count;
    }
    return false;
}

static bool is_our_trap(struct tracee *tracee, struct traced_thread *thread, int code)
{
    const struct instruction_set *set = HOST_INSTRUCTIONS;
    if (code != (set->trap_advance ? SI_KERNEL : TRAP_BRKPT))
        return false;
    const struct patch *patch = patch_at(tracee, thread_pc(thread) - set->trap_advance);
    /* Where the program has a trap of its own, ours is the first of two. */
    return patch && (memcmp(patch->original, set->trap, set->trap_size) != 0 ||
                     (patch->hooks && !thread->is_stepping));
}

/* The end of a step through a system call is told in its own way on each CPU. */
static bool ends_step(const siginfo_t *info)
{
    return info->si_code == TRAP_TRACE ||
           (HOST_INSTRUCTIONS->trap_advance ? info->si_code == TRAP_BRKPT
                                            : info->si_code == SI_USER && info->si_pid == 0);
}

/*
 * A signal that came while another was put off for one instruction. That one goes first. A fault
 * will come again by itself, but a trap has been passed.
 */
static void put_back(const struct tracee *tracee, struct traced_thread *thread,
                     const siginfo_t *info)
{
    thread->signal_patience = 0;
    if (!signal_is_fault(info->si_signo) || info->si_code <= 0 || info->si_signo == SIGTRAP)
        syscall(SYS_tgkill, tracee->pid, thread->id, info->si_signo);
}

static enum event take_signal(struct tracee *tracee, struct traced_thread *thread, uint64_t raw_pc)
{
    siginfo_t info;
    if (ptrace(PTRACE_GETSIGINFO, thread->id, NULL, &info) != 0)
        return EVENT_NONE;
    tracee->may_have_made_calls |= info.si_signo != SIGTRAP || info.si_code != TRAP_TRACE;
    if (info.si_signo == SIGTRAP) {
        if (is_our_trap(tracee, thread, info.si_code)) {
            thread_set_pc(thread, thread_pc(thread) - HOST_INSTRUCTIONS->trap_advance);
            return EVENT_TRAPPED;
        }
        bool has_stepped = thread->is_stepping && ends_step(&info);
        if (has_stepped || info.si_code == TRAP_HWBKPT) {
            thread->watch_hits |= debug_registers_hits(tracee, thread, &info);
            thread->signal_patience -= thread->signal_patience > 0;
            return !has_stepped                          ? EVENT_WATCHED
                   : thread_restarts_system_call(thread) ? EVENT_NONE
                                                         : EVENT_STEPPED;
        }
    }
    if (thread->signal.si_signo) {
        put_back(tracee, thread, &info);
        return EVENT_NONE;
    }
    bool is_fault = signal_is_fault(info.si_signo) && info.si_code > 0;
    if (is_fault && raw_pc && (uintptr_t)info.si_addr == raw_pc)
        info.si_addr = (void *)thread_pc(thread);
    thread->signal = info;
    thread->signal_patience = is_fault ? 0 : SIGNAL_PATIENCE;
    return EVENT_SIGNAL;
}

static void take_system_call(struct traced_thread *thread)
{
    if (!thread->patience)
        return;
    thread->patience--;
    if (thread_pc(thread) == thread->interrupted_pc &&
        thread_sp(thread) == thread->interrupted_sp) {
        thread->counted_pc = thread->interrupted_pc;
        thread->patience = 0;
    }
}

/* Undoes what was done to send it on. Returns the pc that it really had, if that may differ. */
static uint64_t settle(struct tracee *tracee, struct traced_thread *thread)
{
    if (thread->stepped_from)
        hide_trap_flag(tracee, thread);
    thread->stepped_from = 0;
    if (thread->is_new)
        debug_registers_store(tracee, thread);
    if (thread->is_masked)
        ptrace(PTRACE_SETSIGMASK, thread->id, sizeof thread->own_mask, &thread->own_mask);
    thread->is_new = thread->is_masked = false;
    if (!thread->counted_pc)
        return 0;
    uint64_t pc = thread_pc(thread);
    if (thread->detour.copy.start ? !leave_detour(thread)
                                  : !thread->is_stepping || pc != thread->counted_pc)
        thread->counted_pc = 0;
    return pc;
}

static void take_exit(struct tracee *tracee, struct traced_thread *thread)
{
    release_orphans(tracee, thread);
    /* A leader that is dead cannot be let go, and its parent would not hear of the end. */
    if (tracee->is_joined && thread->id == tracee->pid && tracee->threads.count > 1 &&
        thread_resume(tracee, thread, PTRACE_DETACH, false)) {
        tracee_remove_thread(tracee, thread);
        return;
    }
    thread_resume(tracee, thread, PTRACE_CONT, false);
    thread->is_exiting = true;
    tracee->running_count--;
}

static bool tells_of_child(int kind)
{
    return kind == PTRACE_EVENT_CLONE || kind == PTRACE_EVENT_FORK || kind == PTRACE_EVENT_VFORK;
}

static void take_stop(struct tracee *tracee, struct traced_thread *thread, int status)
{
    int kind = status >> 16;
    tracee->may_have_made_calls |= kind != 0;
    int child = tells_of_child(kind) ? new_child_of(thread->id, kind) : 0;
    if (tells_of_child(kind) && !child)
        return; /* it has been killed, and its last stop is to come */
    if (kind == PTRACE_EVENT_STOP || (kind == 0 && WSTOPSIG(status) != SIGTRAP))
        resume_endless_wait(thread->id);
    /* It will stop again at once. A signal that is put off can only be given from such a stop. */
    if (kind == PTRACE_EVENT_STOP && (thread->is_masked || has_queued_trap(thread))) {
        ptrace(thread->is_stepping ? PTRACE_SINGLESTEP : PTRACE_CONT, thread->id, NULL, NULL);
        return;
    }
    tracee->running_count += thread->is_exiting;
    thread->is_exiting = false;
    thread->is_suspended = kind == PTRACE_EVENT_STOP && signal_stops(WSTOPSIG(status));
    thread_set_stopped(tracee, thread, true);
    uint64_t raw_pc = settle(tracee, thread);
    enum event event = EVENT_NONE;
    if (kind == PTRACE_EVENT_EXIT) {
        take_exit(tracee, thread);
        return;
    }
    if (kind == PTRACE_EVENT_EXEC && thread->id != tracee->pid) {
        /* A process of its own that only shared our memory. */
        ptrace(PTRACE_DETACH, thread->id, NULL, NULL);
        tracee_remove_thread(tracee, thread);
        return;
    }
    if (kind == PTRACE_EVENT_EXEC) {
        thread = take_exec(tracee);
        event = EVENT_EXEC;
    } else if (child) {
        event = take_child(tracee, thread, child, kind);
    } else if (WSTOPSIG(status) == SYSTEM_CALL_STOP) {
        take_system_call(thread);
    } else if (kind == 0) {
        event = take_signal(tracee, thread, raw_pc);
    }
    thread_enqueue(tracee, thread, event);
}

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
