#include "target/process/freeze.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <time.h>

#include "target/proc.h"
#include "target/process/process_target.h"
#include "target/process/refusal.h"
#include "target/process/stops.h"

#define MICROSECONDS 1000L
#define MILLISECONDS (1000 * MICROSECONDS)

/* The others stand still meanwhile, so a thread that is asleep in the kernel gets little time. */
#define PATIENCE_WITH_SLEEPER (20 * MILLISECONDS)
#define PATIENCE (1000 * MILLISECONDS)

static bool read_thread(struct freeze *freeze, struct held_thread *held)
{
    held->is_gone = !proc_read_state(freeze->pid, &held->thread, &freeze->arena) ||
                    state_is_dead(held->thread.state);
    held->is_asleep =
        !held->is_gone && proc_read_sleep(freeze->pid, &held->thread, &held->frame, &freeze->arena);
    return !held->is_gone;
}

/* Returns how many threads are new. */
static size_t add_new_threads(struct freeze *freeze)
{
    struct vector listed = vector_in(&freeze->arena);
    proc_list_threads(freeze->pid, &listed);
    const int *tids = listed.items;
    size_t added = 0;
    for (size_t i = 0; i < listed.count; i++) {
        if (table_get(&freeze->by_id, (uint64_t)tids[i]))
            continue;
        struct held_thread *held = ARENA_NEW(&freeze->arena, struct held_thread);
        if (!held || !table_put(&freeze->by_id, (uint64_t)tids[i], held, &freeze->arena))
            return 0;
        held->thread.id = tids[i];
        read_thread(freeze, held);
        *freeze->last = held;
        freeze->last = &held->next;
        added++;
    }
    return added;
}

int freeze_live_thread(const struct freeze *freeze)
{
    int found = 0;
    for (const struct held_thread *held = freeze->first; held; held = held->next) {
        if (held->thread.was_stopped)
            return held->thread.id;
        found = found || held->is_gone ? found : held->thread.id;
    }
    return found;
}

bool freeze_list(struct freeze *freeze, int pid, clew_error *error)
{
    *freeze = (struct freeze){.pid = pid, .last = &freeze->first};
    add_new_threads(freeze);
    if (freeze->arena.exhausted)
        return fail_no_memory(error);
    return freeze_live_thread(freeze) || fail_process_gone(pid, freeze->first != NULL, error);
}

static uint64_t count_switches(struct freeze *freeze, int tid)
{
    struct arena_mark mark = arena_mark(&freeze->arena);
    const char *status = proc_read(freeze->pid, tid, "status", &freeze->arena);
    uint64_t count = proc_status_number(status, "\nvoluntary_ctxt_switches:", 10) +
                     proc_status_number(status, "\nnonvoluntary_ctxt_switches:", 10);
    arena_rewind(&freeze->arena, mark);
    return count;
}

void freeze_try_to_spare(struct freeze *freeze, struct held_thread *held)
{
    held->switches = count_switches(freeze, held->thread.id);
    held->is_spared = read_thread(freeze, held) && held->switches && held->is_asleep &&
                      held->thread.state != 'T' && is_fragile_call(held->thread.system_call);
}

/* One that has run, and is seen asleep again, has left the CPU once more by then. */
bool freeze_has_woken(struct freeze *freeze, const struct held_thread *held)
{
    clew_thread now = held->thread;
    struct frame frame;
    return !proc_read_sleep(freeze->pid, &now, &frame, &freeze->arena) ||
           count_switches(freeze, now.id) != held->switches;
}

/* They go all together, so one speaks for the rest. */
bool freeze_has_lost_threads(struct freeze *freeze)
{
    const struct held_thread *held =
        table_get(&freeze->by_id, (uint64_t)freeze_live_thread(freeze));
    clew_thread now = held ? held->thread : (clew_thread){0};
    return now.was_stopped &&
           (!proc_read_state(freeze->pid, &now, &freeze->arena) || now.state != 't');
}

static bool interrupt(struct freeze *freeze, struct held_thread *held, clew_error *error)
{
    int tid = held->thread.id;
    if (held->is_gone || held->is_spared || held->is_seized)
        return true;
    held->is_awaited = true;
    if (!freeze->traces_already) {
        held->is_seized = ptrace(PTRACE_SEIZE, tid, NULL, NULL) == 0;
        int cause = errno;
        /* A thread that is exiting refuses with EPERM. */
        if (!held->is_seized && cause != ESRCH && read_thread(freeze, held))
            return fail_refused(freeze->pid, tid, cause, error);
    }
    held->is_gone |= ptrace(PTRACE_INTERRUPT, tid, NULL, NULL) != 0 && !freeze->traces_already;
    return true;
}

static const unsigned note_types[] = {NT_PRSTATUS, NT_FPREGSET, NT_ARM_TLS};

/* ptrace answers only for a thread that has stopped, and only to the thread that traces it. */
static bool take_registers(struct freeze *freeze, struct held_thread *held)
{
    for (size_t i = 0; i < COUNT_OF(note_types); i++) {
        if (note_types[i] != NT_ARM_TLS || HOST_ARCH->machine == EM_AARCH64)
            held->register_sets[i] =
                copy_register_set(held->thread.id, note_types[i], &freeze->arena);
        if (!held->register_sets[0].size)
            return false;
    }
    held->thread.was_stopped = true;
    resume_endless_wait(held->thread.id);
    return true;
}

struct span freeze_register_set(struct clew_target *target, int thread_id, unsigned note_type)
{
    const struct freeze *freeze = target->owner;
    const struct held_thread *held = table_get(&freeze->by_id, (uint64_t)thread_id);
    for (size_t i = 0; held && i < COUNT_OF(note_types); i++) {
        if (note_types[i] == note_type)
            return held->register_sets[i];
    }
    return (struct span){0};
}

static bool is_worth_waiting_for(struct freeze *freeze, struct held_thread *held, long waited)
{
    struct arena_mark mark = arena_mark(&freeze->arena);
    clew_thread now = held->thread;
    held->is_gone = !proc_read_state(freeze->pid, &now, &freeze->arena) || state_is_dead(now.state);
    arena_rewind(&freeze->arena, mark);
    if (!held->is_gone && waited >= (now.state == 'D' ? PATIENCE_WITH_SLEEPER : PATIENCE)) {
        read_thread(freeze, held);
        return false;
    }
    return !held->is_gone;
}

static void await_stops(struct freeze *freeze, struct held_thread *first)
{
    for (long waited = 0, pause = 20 * MICROSECONDS;; waited += pause, pause += pause / 2) {
        bool is_waiting = false;
        for (struct held_thread *held = first; held; held = held->next) {
            if (held->is_awaited && !held->is_gone && !held->thread.was_stopped &&
                !take_registers(freeze, held))
                is_waiting |= waited < MILLISECONDS || is_worth_waiting_for(freeze, held, waited);
        }
        if (!is_waiting)
            break;
        pause = (long)min_u64((uint64_t)pause, 5 * MILLISECONDS);
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
    }
    for (struct held_thread *held = first; held; held = held->next)
        held->is_awaited = false;
}

bool freeze_stop(struct freeze *freeze, clew_error *error)
{
    /* Only a thread that runs can start another, so when all have stopped the list is final. */
    for (struct held_thread **fresh = &freeze->first; *fresh;) {
        bool is_allowed = true;
        for (struct held_thread *held = *fresh; held; held = held->next) {
            is_allowed = is_allowed && interrupt(freeze, held, error);
            held->is_gone |= !is_allowed;
        }
        await_stops(freeze, *fresh);
        if (!is_allowed)
            return false;
        fresh = freeze->last;
        add_new_threads(freeze);
    }
    return !freeze->arena.exhausted || fail_no_memory(error);
}

static void add_thread(struct clew_target *target, const struct held_thread *held,
                       const clew_signal *signal)
{
    clew_thread thread = held->thread;
    thread.signal = signal;
    thread.end = CLEW_END_RUNNING;
    const struct arch *arch = target->space->unwinding.arch;
    struct frame frame = held->frame;
    if (arch != HOST_ARCH) {
        /* What /proc told has been read in the host's terms. */
        thread.system_call = -1;
        frame.registers.known = 0;
        register_set(&frame.registers, arch->stack_pointer, frame_sp(HOST_ARCH, &held->frame));
    }
    if (thread.was_stopped)
        frame_from_layout(&frame, arch, &arch->thread_status,
                          cursor_over(held->register_sets[0], HOST_IS_BIG_ENDIAN));
    target_add_thread(target, thread, thread.was_stopped || held->is_asleep ? &frame : NULL);
}

void freeze_add_threads(const struct freeze *freeze, struct clew_target *target, int guilty_tid,
                        const clew_signal *signal)
{
    const struct held_thread *guilty = table_get(&freeze->by_id, (uint64_t)guilty_tid);
    if (guilty)
        add_thread(target, guilty, signal);
    for (const struct held_thread *held = freeze->first; held; held = held->next) {
        if (held != guilty && !held->is_gone)
            add_thread(target, held, NULL);
    }
}

struct clew_target *freeze_target(struct freeze *freeze, const struct target_kind *kind,
                                  int guilty_tid, const clew_signal *signal,
                                  const clew_options *options, clew_error *error)
{
    int tid = freeze_live_thread(freeze);
    struct clew_target *target = NULL;
    if (!tid)
        fail_process_gone(freeze->pid, true, error);
    else
        target = process_target_new(freeze->pid, tid, kind, freeze, options, error);
    if (target)
        freeze_add_threads(freeze, target, guilty_tid, signal);
    return target;
}

void freeze_release(struct freeze *freeze)
{
    for (const struct held_thread *held = freeze->first; held; held = held->next) {
        siginfo_t stop;
        if (!held->is_seized || ptrace(PTRACE_GETSIGINFO, held->thread.id, NULL, &stop) != 0)
            continue;
        /* If it stopped for a signal and not for us, the signal goes on to it. */
        long pending = stop.si_code >> 8 == PTRACE_EVENT_STOP ? 0 : stop.si_signo;
        ptrace(PTRACE_DETACH, held->thread.id, NULL, pending);
    }
}

void freeze_free(struct freeze *freeze)
{
    arena_release(&freeze->arena);
}
