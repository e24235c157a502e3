#include "debugger/control/going.h"

#include <sys/uio.h>

#include "debugger/control/debug_registers.h"
#include "debugger/control/detours.h"
#include "debugger/control/events.h"
#include "debugger/control/trap_flag.h"
#include "target/proc.h"
#include "target/signals.h"

#define SHADOW_STACK_NOTE 0x204 /* NT_X86_SHSTK, which older headers lack */

/* A handler that makes more system calls than this has most likely jumped away. */
#define HANDLER_PATIENCE 1000

/* One that is about to be made or restarted may sleep, and a signal must be able to wake it. */
static bool is_beside_system_call(struct tracee *tracee, uint64_t pc)
{
    return instruction_at(tracee, pc).kind == INSTRUCTION_SYSTEM_CALL ||
           instruction_at(tracee, pc - HOST_INSTRUCTIONS->system_call_size).kind ==
               INSTRUCTION_SYSTEM_CALL;
}

bool signal_can_wait(struct tracee *tracee, struct traced_thread *thread)
{
    return thread->signal_patience && !is_beside_system_call(tracee, thread_pc(thread));
}

/* Not faults: the kernel takes the handler away from one that is blocked. */
static void hold_other_signals(struct traced_thread *thread)
{
    thread->is_masked =
        ptrace(PTRACE_GETSIGMASK, thread->id, sizeof thread->own_mask, &thread->own_mask) == 0;
    uint64_t mask = thread->own_mask;
    for (int number = 1; number <= 64; number++)
        mask |= (uint64_t)!signal_is_fault(number) << (number - 1);
    ptrace(PTRACE_SETSIGMASK, thread->id, sizeof mask, &mask);
}

static void resume(struct tracee *tracee, struct traced_thread *thread, bool steps)
{
    if (steps && thread->signal.si_signo)
        hold_other_signals(thread);
    if (steps)
        note_trap_flag(thread);
    else
        tracee->was_told_to_suspend |= signal_stops(thread->signal.si_signo);
    thread_resume(tracee, thread,
                  steps                      ? PTRACE_SINGLESTEP
                  : thread->handler_patience ? PTRACE_SYSCALL
                                             : PTRACE_CONT,
                  !steps);
}

static bool has_shadow_stack(const struct traced_thread *thread)
{
    uint64_t pointer;
    return ptrace(PTRACE_GETREGSET, thread->id, SHADOW_STACK_NOTE,
                  &(struct iovec){&pointer, sizeof pointer}) == 0;
}

/* From a detour it would return to the wrong place, so we make it ourselves. */
static bool make_call(struct tracee *tracee, struct traced_thread *thread, struct instruction call)
{
    uint64_t return_address = thread_pc(thread) + call.size;
    if (HOST_ARCH->link_register != NO_REGISTER) {
        thread_set_slot(thread, HOST_ARCH->link_register, return_address);
    } else {
        /* Not through `memory`, which would write to a guard page too. */
        uint64_t sp = thread_sp(thread) - sizeof return_address;
        struct iovec local = {&return_address, sizeof return_address};
        struct iovec remote = {(void *)sp, sizeof return_address};
        if (tracee_has_watches(tracee) || has_shadow_stack(thread) ||
            process_vm_writev(thread->id, &local, 1, &remote, 1, 0) != sizeof return_address)
            return false;
        thread_set_slot(thread, HOST_ARCH->stack_pointer, sp);
    }
    thread_set_pc(thread, call.target);
    thread->counted_pc = 0;
    thread->signal_patience -= thread->signal_patience > 0;
    return true;
}

/* While the patch is lifted nobody else may run. A system call need only be entered. */
static void pass_in_place(struct tracee *tracee, struct traced_thread *thread, bool is_system_call)
{
    int id = thread->id;
    uint64_t pc = thread->counted_pc;
    thread_enqueue(tracee, thread, EVENT_NONE);
    tracee_stop_all(tracee);
    thread = tracee_thread(tracee, id);
    if (!thread || !thread->is_stopped || thread->event)
        return;
    patch_lift(tracee, patch_at(tracee, pc), true);
    if (is_system_call) {
        thread_resume(tracee, thread, PTRACE_SYSCALL, false);
        thread->is_stepping = true;
    } else {
        resume(tracee, thread, true);
    }
    tracee_await_thread(tracee, id);
    patch_lift(tracee, patch_at(tracee, pc), false);
}

static void pass(struct tracee *tracee, struct traced_thread *thread, struct patch *patch,
                 bool steps)
{
    /* A child that a system call made would start in the detour, which it does not get. */
    const struct detour *detour = detour_around(tracee, patch);
    if (detour && !detour->is_system_call) {
        thread->detour = *detour;
        thread_set_pc(thread, detour->copy.start);
        resume(tracee, thread, steps);
        return;
    }
    struct instruction instruction = instruction_at(tracee, patch->address);
    if (instruction.kind == INSTRUCTION_DIRECT_CALL && make_call(tracee, thread, instruction))
        thread_enqueue(tracee, thread, steps ? EVENT_STEPPED : EVENT_NONE);
    else
        pass_in_place(tracee, thread, instruction.kind == INSTRUCTION_SYSTEM_CALL);
}

static enum signal_action action_of_owed_signal(const struct tracee *tracee,
                                                const struct traced_thread *thread)
{
    int number = thread->signal.si_signo;
    return number ? proc_signal_action(tracee->pid, thread->id, number) : SIGNAL_DOES_NOTHING;
}

/*
 * The handler must see the true pc, and will return to the trap. Its sigreturn is looked out for,
 * so that the same arrival is not counted again.
 */
static void deliver_at_patch(struct tracee *tracee, struct traced_thread *thread)
{
    /* The kernel would not even have sent it to a program that is not traced. */
    if (action_of_owed_signal(tracee, thread) == SIGNAL_DOES_NOTHING) {
        thread->signal.si_signo = 0;
        thread_enqueue(tracee, thread, EVENT_NONE);
        return;
    }
    thread->interrupted_pc = thread_pc(thread);
    thread->interrupted_sp = thread_sp(thread);
    thread->handler_patience = HANDLER_PATIENCE;
    resume(tracee, thread, false);
}

/*
 * Our stop has broken off a system call, and the kernel will move the pc back onto its instruction.
 * A trap there would be a second hit, and passing it would break off the other threads' calls.
 */
static void restart_system_call(struct tracee *tracee, struct traced_thread *thread, bool steps)
{
    struct patch *patch = patch_at(tracee, thread_pc(thread) - HOST_INSTRUCTIONS->system_call_size);
    bool would_trap = patch && patch->hooks && !thread_restarts_fork(thread) &&
                      action_of_owed_signal(tracee, thread) != SIGNAL_IS_HANDLED;
    const struct detour *detour = would_trap ? detour_around(tracee, patch) : NULL;
    if (detour && detour->is_system_call) {
        thread->detour = *detour;
        thread->counted_pc = patch->address;
        thread_set_pc(thread, detour->copy.end);
    }
    resume(tracee, thread, steps);
}

void thread_go(struct tracee *tracee, struct traced_thread *thread, bool steps)
{
    uint64_t pc = thread_pc(thread);
    struct patch *patch = thread->counted_pc == pc ? patch_at(tracee, pc) : NULL;
    if (thread->is_suspended && tracee->was_told_to_suspend)
        thread_resume(tracee, thread, PTRACE_LISTEN, false);
    else if (thread_restarts_system_call(thread))
        restart_system_call(tracee, thread, steps);
    else if (!patch || !patch->hooks)
        resume(tracee, thread, steps);
    else if (steps || !thread->signal.si_signo)
        pass(tracee, thread, patch, steps);
    else if (signal_can_wait(tracee, thread))
        pass(tracee, thread, patch, true);
    else
        deliver_at_patch(tracee, thread);
}

struct traced_thread *thread_pass_watch(struct tracee *tracee, struct traced_thread *thread)
{
    int id = thread->id;
    debug_registers_clear(thread);
    thread->counted_pc = thread_pc(thread);
    thread_go(tracee, thread, true);
    thread = tracee_await_thread(tracee, id);
    if (thread)
        debug_registers_store(tracee, thread);
    return thread;
}
