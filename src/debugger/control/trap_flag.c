#include "debugger/control/trap_flag.h"

#include "debugger/control/patches.h"

#define FLAGS_WORD 18
#define TRAP_FLAG 0x100
#define PUSHF 0x9c
#define POPF 0x9d

/* Both are one byte long. */
static bool has_made(struct tracee *tracee, struct traced_thread *thread, uint8_t opcode)
{
    uint8_t code[CODE_WINDOW];
    if (thread_pc(thread) != thread->stepped_from + 1)
        return false;
    read_unpatched(tracee, thread->stepped_from, code);
    return code[0] == opcode;
}

void note_trap_flag(struct traced_thread *thread)
{
    thread->stepped_from = thread_pc(thread);
    thread->has_own_trap_flag = HOST_IS_X86_64 && (thread_word(thread, FLAGS_WORD) & TRAP_FLAG);
}

void hide_trap_flag(struct tracee *tracee, struct traced_thread *thread)
{
    if (!HOST_IS_X86_64 || thread->has_own_trap_flag)
        return;
    uint64_t flags = thread_word(thread, FLAGS_WORD);
    uint64_t own_flags = flags & ~(uint64_t)TRAP_FLAG;
    if (flags != own_flags && !has_made(tracee, thread, POPF))
        thread_set_word(thread, FLAGS_WORD, own_flags);
    if (has_made(tracee, thread, PUSHF))
        write_memory(tracee->memory, thread_sp(thread), &own_flags, sizeof(uint16_t));
}
