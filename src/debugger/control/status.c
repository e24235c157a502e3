#include "debugger/control/status.h"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "debugger/control/children.h"
#include "debugger/control/debug_registers.h"
#include "debugger/control/detours.h"
#include "debugger/control/trap_flag.h"
#include "target/process/stops.h"
#include "target/signals.h"

#define SYSTEM_CALL_STOP (SIGTRAP | 0x80)

void take_end(struct tracee *tracee, struct traced_thread *thread, int status)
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
static struct traced_thread *keep_only_leader(struct tracee *tracee)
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

static void look_out_for_sigreturn(struct traced_thread *thread)
{
    if (!thread->handler_patience)
        return;
    thread->handler_patience--;
    if (thread_pc(thread) == thread->interrupted_pc &&
        thread_sp(thread) == thread->interrupted_sp) {
        thread->counted_pc = thread->interrupted_pc;
        thread->handler_patience = 0;
    }
}

/* Undoes what was done to send it on. Returns the pc that it really had, if that may differ. */
static uint64_t undo_sending(struct tracee *tracee, struct traced_thread *thread)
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

static void take_last_stop(struct tracee *tracee, struct traced_thread *thread)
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

void take_stop(struct tracee *tracee, struct traced_thread *thread, int status)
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
    uint64_t raw_pc = undo_sending(tracee, thread);
    enum event event = EVENT_NONE;
    if (kind == PTRACE_EVENT_EXIT) {
        take_last_stop(tracee, thread);
        return;
    }
    if (kind == PTRACE_EVENT_EXEC && thread->id != tracee->pid) {
        /* A process of its own that only shared our memory. */
        ptrace(PTRACE_DETACH, thread->id, NULL, NULL);
        tracee_remove_thread(tracee, thread);
        return;
    }
    if (kind == PTRACE_EVENT_EXEC) {
        thread = keep_only_leader(tracee);
        event = EVENT_EXEC;
    } else if (child) {
        event = take_child(tracee, thread, child, kind);
    } else if (WSTOPSIG(status) == SYSTEM_CALL_STOP) {
        look_out_for_sigreturn(thread);
    } else if (kind == 0) {
        event = take_signal(tracee, thread, raw_pc);
    }
    thread_enqueue(tracee, thread, event);
}
