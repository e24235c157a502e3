#include "debugger/control/tracee.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/sort.h"
#include "target/process/stops.h"

#define AARCH64_X8_WORD 8

void tracee_begin(struct tracee *tracee, int pid)
{
    *tracee = (struct tracee){.pid = pid,
                              .memory = -1,
                              .may_have_made_calls = true,
                              .thread_changed = tracee->thread_changed,
                              .context = tracee->context};
    tracee->threads = tracee->patches = tracee->detour_areas = vector_in(&tracee->arena);
}

void tracee_end(struct tracee *tracee)
{
    if (tracee->memory >= 0)
        close(tracee->memory);
    arena_release(&tracee->arena);
    tracee_begin(tracee, 0);
}

static size_t threads_up_to(const struct tracee *tracee, int id)
{
    return count_at_most(tracee->threads.items, tracee->threads.count, sizeof(struct thread_entry),
                         (uint64_t)id);
}

struct traced_thread *tracee_thread_at(const struct tracee *tracee, size_t index)
{
    const struct thread_entry *entries = tracee->threads.items;
    return index < tracee->threads.count ? entries[index].thread : NULL;
}

struct traced_thread *tracee_thread(const struct tracee *tracee, int id)
{
    struct traced_thread *thread = tracee_thread_at(tracee, threads_up_to(tracee, id) - 1);
    return thread && thread->id == id ? thread : NULL;
}

int tracee_live_thread(const struct tracee *tracee)
{
    int found = 0;
    const struct traced_thread *thread;
    for (size_t i = 0; (thread = tracee_thread_at(tracee, i)); i++) {
        if (thread->is_stopped)
            return thread->id;
        found = found || thread->is_exiting ? found : thread->id;
    }
    return found ? found : tracee->pid;
}

struct traced_thread *tracee_add_thread(struct tracee *tracee, int id)
{
    struct traced_thread *thread = tracee->spare;
    if (thread)
        tracee->spare = thread->next;
    else
        thread = ARENA_NEW(&tracee->arena, struct traced_thread);
    struct thread_entry entry = {(uint64_t)id, thread};
    if (!thread || !VECTOR_INSERT(&tracee->threads, threads_up_to(tracee, id), entry))
        return NULL;
    *thread = (struct traced_thread){.id = id, .is_new = true};
    tracee->running_count++;
    if (tracee->thread_changed)
        tracee->thread_changed(tracee->context, id, true);
    return thread;
}

void tracee_remove_thread(struct tracee *tracee, struct traced_thread *thread)
{
    thread_set_stopped(tracee, thread, false);
    tracee->running_count -= !thread->is_exiting;
    vector_remove(&tracee->threads, threads_up_to(tracee, thread->id) - 1, 1,
                  sizeof(struct thread_entry));
    thread->next = tracee->spare;
    tracee->spare = thread;
    if (tracee->thread_changed)
        tracee->thread_changed(tracee->context, thread->id, false);
}

static void queue_remove(struct thread_queue *queue, struct traced_thread *thread)
{
    struct traced_thread *before = NULL;
    for (struct traced_thread *at = queue->first; at; before = at, at = at->next) {
        if (at != thread)
            continue;
        *(before ? &before->next : &queue->first) = thread->next;
        queue->last = queue->last == thread ? before : queue->last;
        thread->queue = NULL;
        return;
    }
}

struct traced_thread *queue_pop(struct thread_queue *queue)
{
    struct traced_thread *thread = queue->first;
    queue_remove(queue, thread);
    return thread;
}

void thread_enqueue(struct tracee *tracee, struct traced_thread *thread, enum event event)
{
    if (thread->queue)
        queue_remove(thread->queue, thread);
    struct thread_queue *queue = event ? &tracee->eventful : &tracee->idle;
    thread->event = event;
    thread->queue = queue;
    thread->next = NULL;
    *(queue->last ? &queue->last->next : &queue->first) = thread;
    queue->last = thread;
}

void thread_set_stopped(struct tracee *tracee, struct traced_thread *thread, bool is_stopped)
{
    if (thread->queue)
        queue_remove(thread->queue, thread);
    tracee->running_count += (size_t)(thread->is_stopped - is_stopped);
    thread->is_stopped = is_stopped;
    thread->has_registers = thread->has_changed_registers = false;
}

static uint64_t *words_of(struct traced_thread *thread)
{
    if (!thread->has_registers) {
        struct iovec buffer = {thread->registers, sizeof thread->registers};
        thread->has_registers = ptrace(PTRACE_GETREGSET, thread->id, NT_PRSTATUS, &buffer) == 0;
        thread->registers_size = thread->has_registers ? buffer.iov_len : 0;
        if (!thread->has_registers)
            memset(thread->registers, 0, sizeof thread->registers);
    }
    return thread->registers;
}

struct span thread_registers(struct traced_thread *thread)
{
    const uint64_t *words = words_of(thread);
    return (struct span){(const uint8_t *)words, thread->registers_size};
}

void thread_frame(struct traced_thread *thread, struct frame *frame)
{
    frame_from_layout(frame, HOST_ARCH, &HOST_ARCH->thread_status,
                      cursor_over(thread_registers(thread), HOST_IS_BIG_ENDIAN));
}

uint64_t thread_word(struct traced_thread *thread, size_t index)
{
    return words_of(thread)[index];
}

uint64_t thread_pc(struct traced_thread *thread)
{
    return words_of(thread)[HOST_ARCH->thread_status.pc];
}

uint64_t thread_sp(struct traced_thread *thread)
{
    return words_of(thread)[HOST_ARCH->thread_status.words[HOST_ARCH->stack_pointer]];
}

long thread_system_call(struct traced_thread *thread)
{
    return (long)thread_word(thread, HOST_IS_X86_64 ? X86_64_SYSTEM_CALL_WORD : AARCH64_X8_WORD);
}

/* AArch64 has moved the pc already. */
bool thread_restarts_system_call(struct traced_thread *thread)
{
    int64_t result = (int64_t)thread_word(thread, X86_64_RESULT_WORD);
    return HOST_IS_X86_64 && thread_system_call(thread) >= 0 && result >= RESTART_WITH_TIME_LEFT &&
           result <= RESTART_IF_HANDLER_AGREES;
}

bool thread_restarts_fork(struct traced_thread *thread)
{
    return (int64_t)thread_word(thread, X86_64_RESULT_WORD) == RESTART_ALWAYS;
}

void thread_set_word(struct traced_thread *thread, size_t index, uint64_t value)
{
    words_of(thread)[index] = value;
    thread->has_changed_registers = thread->has_registers;
}

void thread_set_pc(struct traced_thread *thread, uint64_t pc)
{
    thread_set_word(thread, HOST_ARCH->thread_status.pc, pc);
}

void thread_cancel_restart(struct traced_thread *thread)
{
    if (thread_restarts_system_call(thread))
        thread_set_word(thread, X86_64_SYSTEM_CALL_WORD, UINT64_MAX);
}

void thread_set_slot(struct traced_thread *thread, unsigned slot, uint64_t value)
{
    thread_set_word(thread, HOST_ARCH->thread_status.words[slot], value);
}

bool thread_store_registers(struct traced_thread *thread)
{
    struct iovec buffer = {thread->registers, thread->registers_size};
    bool is_stored = !thread->has_changed_registers ||
                     ptrace(PTRACE_SETREGSET, thread->id, NT_PRSTATUS, &buffer) == 0;
    thread->has_changed_registers = false;
    return is_stored;
}

bool thread_resume(struct tracee *tracee, struct traced_thread *thread, int request, bool delivers)
{
    long number = delivers ? thread->signal.si_signo : 0;
    thread_store_registers(thread);
    if (number) {
        /* The stop may be for another signal by now, which the kernel would take for ours. */
        ptrace(PTRACE_SETSIGINFO, thread->id, NULL, &thread->signal);
        thread->signal.si_signo = 0;
    }
    thread->is_stepping = request == PTRACE_SINGLESTEP;
    tracee->may_have_made_calls |= !thread->is_stepping;
    thread_set_stopped(tracee, thread, false);
    /* libcs differ on the type of a request. */
    return syscall(SYS_ptrace, (long)request, (long)thread->id, 0L, number) == 0;
}
