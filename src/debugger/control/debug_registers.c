#include "debugger/control/debug_registers.h"

#include <elf.h>
#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#define WIDEST_WATCH 8

#if defined(__x86_64__)

enum {
    STATUS = 6,
    CONTROL = 7,
};

static size_t offset_of_register(size_t number)
{
    return offsetof(struct user, u_debugreg) + number * sizeof(uint64_t);
}

static bool poke(int thread_id, size_t number, uint64_t value)
{
    return ptrace(PTRACE_POKEUSER, thread_id, offset_of_register(number), value) == 0;
}

static bool store(int thread_id, const struct watch_slot watches[MOST_WATCHES])
{
    /* The kernel checks each address against the size that its register has at the time. */
    bool is_stored = poke(thread_id, CONTROL, 0);
    uint64_t control = 0;
    for (size_t i = 0; i < MOST_WATCHES; i++) {
        if (!watches[i].size)
            continue;
        uint64_t length = watches[i].size == 8 ? 2 : watches[i].size - 1U;
        uint64_t kind = watches[i].sees_reads ? 3 : 1;
        control |= (uint64_t)1 << 2 * i | (length << 2 | kind) << (16 + 4 * i);
        is_stored = is_stored && poke(thread_id, i, watches[i].address);
    }
    return is_stored && (!control || poke(thread_id, CONTROL, control));
}

static unsigned hits(const struct tracee *tracee, int thread_id, const siginfo_t *info)
{
    (void)tracee;
    (void)info;
    long status = ptrace(PTRACE_PEEKUSER, thread_id, offset_of_register(STATUS), NULL);
    poke(thread_id, STATUS, 0);
    return status == -1 ? 0 : (unsigned)status & ((1U << MOST_WATCHES) - 1);
}

#else

static bool store(int thread_id, const struct watch_slot watches[MOST_WATCHES])
{
    struct {
        uint64_t information;
        struct {
            uint64_t address;
            uint64_t control;
        } registers[MOST_WATCHES];
    } state = {0};
    struct iovec buffer = {&state, sizeof state};
    if (ptrace(PTRACE_GETREGSET, thread_id, NT_ARM_HW_WATCH, &buffer) != 0)
        return false;
    size_t count = min_u64(state.information & 0xff, MOST_WATCHES);
    for (size_t i = 0; i < MOST_WATCHES; i++) {
        const struct watch_slot *watch = &watches[i];
        if (watch->size && i >= count)
            return false;
        /* Which bytes of the word, which kinds of access, in user mode, and on. */
        uint64_t bytes = (((uint64_t)1 << watch->size) - 1) << watch->address % WIDEST_WATCH;
        state.registers[i].address = align_down(watch->address, WIDEST_WATCH);
        state.registers[i].control =
            watch->size ? bytes << 5 | (watch->sees_reads ? 3U : 2U) << 3 | 2 << 1 | 1 : 0;
    }
    buffer.iov_len = sizeof state.information + count * sizeof *state.registers;
    return ptrace(PTRACE_SETREGSET, thread_id, NT_ARM_HW_WATCH, &buffer) == 0;
}

/* The address is that of the access, which may start before the watched bytes. */
static unsigned hits(const struct tracee *tracee, int thread_id, const siginfo_t *info)
{
    enum {
        WIDEST_ACCESS = 64
    };
    (void)thread_id;
    unsigned found = 0;
    for (size_t i = 0; info->si_code == TRAP_HWBKPT && i < MOST_WATCHES; i++) {
        const struct watch_slot *watch = &tracee->watches[i];
        if (watch->size &&
            watch->address + watch->size - 1 - (uintptr_t)info->si_addr < WIDEST_ACCESS)
            found |= 1U << i;
    }
    return found;
}

#endif

bool tracee_has_watches(const struct tracee *tracee)
{
    for (size_t i = 0; i < MOST_WATCHES; i++) {
        if (tracee->watches[i].size)
            return true;
    }
    return false;
}

bool debug_registers_store(const struct tracee *tracee, const struct traced_thread *thread)
{
    return !tracee_has_watches(tracee) || store(thread->id, tracee->watches);
}

void debug_registers_clear(const struct traced_thread *thread)
{
    store(thread->id, (struct watch_slot[MOST_WATCHES]){0});
}

unsigned debug_registers_hits(const struct tracee *tracee, const struct traced_thread *thread,
                              const siginfo_t *info)
{
    return tracee_has_watches(tracee) ? hits(tracee, thread->id, info) : 0;
}

static bool store_in_all(struct tracee *tracee)
{
    bool is_stored = true;
    struct traced_thread *thread;
    for (size_t i = 0; (thread = tracee_thread_at(tracee, i)); i++)
        is_stored &= !thread->is_stopped || store(thread->id, tracee->watches);
    return is_stored;
}

void tracee_unwatch(struct tracee *tracee, unsigned registers)
{
    for (size_t i = 0; i < MOST_WATCHES; i++) {
        if (registers >> i & 1)
            tracee->watches[i].size = 0;
    }
    struct traced_thread *thread;
    for (size_t i = 0; (thread = tracee_thread_at(tracee, i)); i++)
        thread->watch_hits &= ~registers;
    store_in_all(tracee);
}

unsigned tracee_watch(struct tracee *tracee, struct range bytes, bool sees_reads)
{
    unsigned taken = 0;
    for (size_t i = 0; i < MOST_WATCHES && bytes.start < bytes.end; i++) {
        if (tracee->watches[i].size)
            continue;
        uint8_t size = WIDEST_WATCH;
        while (bytes.start % size || size > bytes.end - bytes.start)
            size /= 2;
        tracee->watches[i] = (struct watch_slot){bytes.start, size, sees_reads};
        bytes.start += size;
        taken |= 1U << i;
    }
    if (bytes.start == bytes.end && store_in_all(tracee))
        return taken;
    tracee_unwatch(tracee, taken);
    return 0;
}
