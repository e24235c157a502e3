/* The public cursor: a frame of our own process, and what is known of the memory around it. */
#include "target/self/procedure.h"

struct __attribute__((may_alias)) self_cursor {
    struct self_space self;
    struct frame frame;
    uint64_t signal_context; /* that holds the registers of an interrupted frame */
};

_Static_assert(sizeof(struct self_cursor) <= sizeof(clew_cursor), "the public size is an ABI");

static struct self_cursor *opened(clew_cursor *cursor)
{
    return (struct self_cursor *)cursor;
}

static const struct self_cursor *viewed(const clew_cursor *cursor)
{
    return (const struct self_cursor *)cursor;
}

NEVER_INLINE void clew_cursor_init(clew_cursor *cursor)
{
    struct self_cursor *own = opened(cursor);
    self_capture(&own->frame);
    self_space_init(&own->self, frame_sp(HOST_ARCH, &own->frame));
    frame_step(&own->self.space, &own->frame, MAY_GUESS);
    /* What this function saved goes away with it. */
    registers_load(&own->self.space, &own->frame.registers);
    own->frame.pc_place = own->signal_context = 0;
    own->frame.found_by = CLEW_FOUND_BY_REGISTERS;
}

void clew_cursor_init_context(clew_cursor *cursor, const void *ucontext, clew_context_kind kind)
{
    struct self_cursor *own = opened(cursor);
    self_frame_of_context(&own->frame, ucontext);
    self_space_init(&own->self, frame_sp(HOST_ARCH, &own->frame));
    own->frame.pc_is_exact = kind == CLEW_CONTEXT_OF_SIGNAL;
    own->signal_context = (uintptr_t)ucontext;
}

static clew_end step(struct self_cursor *own)
{
    uint64_t sp = frame_sp(HOST_ARCH, &own->frame);
    clew_end end = frame_step(&own->self.space, &own->frame, MAY_GUESS);
    if (!end)
        own->signal_context = sp + HOST_ARCH->signal_context_offset;
    return end;
}

clew_end clew_cursor_step(clew_cursor *cursor)
{
    return step(opened(cursor));
}

uintptr_t clew_cursor_pc(const clew_cursor *cursor)
{
    return viewed(cursor)->frame.pc;
}

uintptr_t clew_cursor_sp(const clew_cursor *cursor)
{
    return frame_sp(HOST_ARCH, &viewed(cursor)->frame);
}

clew_found_by clew_cursor_found_by(const clew_cursor *cursor)
{
    return viewed(cursor)->frame.found_by;
}

bool clew_cursor_pc_is_exact(const clew_cursor *cursor)
{
    return viewed(cursor)->frame.pc_is_exact;
}

bool clew_cursor_is_signal_frame(const clew_cursor *cursor)
{
    struct self_cursor caller = *viewed(cursor);
    return !step(&caller) && caller.frame.found_by == CLEW_FOUND_BY_SIGNAL;
}

uintptr_t clew_cursor_cfa(const clew_cursor *cursor)
{
    struct self_cursor caller = *viewed(cursor);
    return step(&caller) ? 0 : frame_sp(HOST_ARCH, &caller.frame);
}

static uint8_t slot_of(int number)
{
    return arch_slot(HOST_ARCH, (unsigned)number);
}

bool clew_cursor_get_register(const clew_cursor *cursor, int number, uint64_t *value)
{
    const struct self_cursor *own = viewed(cursor);
    if (number == CLEW_REGISTER_PC) {
        *value = own->frame.pc;
        return true;
    }
    struct self_space self = own->self;
    return !register_get(&self.space, &own->frame.registers, slot_of(number), value);
}

bool clew_cursor_set_register(clew_cursor *cursor, int number, uint64_t value)
{
    struct frame *frame = &opened(cursor)->frame;
    if (number == CLEW_REGISTER_PC)
        frame->pc = value;
    else if (slot_of(number) != NO_REGISTER)
        register_set(&frame->registers, slot_of(number), value);
    else
        return false;
    return true;
}

uintptr_t clew_cursor_register_address(const clew_cursor *cursor, int number)
{
    const struct frame *frame = &viewed(cursor)->frame;
    if (number == CLEW_REGISTER_PC)
        return frame->pc_place;
    const struct registers *registers = &frame->registers;
    uint8_t slot = slot_of(number);
    return slot != NO_REGISTER && (registers->known & registers->saved & slot_bit(slot))
               ? registers->words[slot]
               : 0;
}

/* Each frame between here and the target has one entry on the shadow stack. */
static NEVER_INLINE uint64_t shadow_sp_at(uint64_t sp)
{
    uint64_t shadow_sp = host_shadow_sp();
    if (!shadow_sp)
        return 0;
    struct self_cursor own;
    self_capture(&own.frame);
    self_space_init(&own.self, frame_sp(HOST_ARCH, &own.frame));
    for (; frame_sp(HOST_ARCH, &own.frame) != sp; shadow_sp += sizeof(uint64_t)) {
        if (step(&own))
            return 0;
    }
    return shadow_sp;
}

static void return_from_signal(const struct frame *frame, uint64_t context)
{
    const struct register_layout *layout = &HOST_ARCH->signal_context;
    unaligned_u64 *words = (unaligned_u64 *)context;
    for (unsigned slot = 0; slot < layout->slot_count; slot++) {
        if (frame->registers.known & slot_bit(slot))
            words[layout->words[slot]] = frame->registers.words[slot];
    }
    words[layout->pc] = frame->pc;
    uint64_t sp = context - HOST_ARCH->signal_context_offset;
    host_sigreturn(sp, shadow_sp_at(sp));
}

void clew_cursor_resume(const clew_cursor *cursor)
{
    struct self_cursor own = *viewed(cursor);
    struct frame *frame = &own.frame;
    if (frame->found_by > CLEW_FOUND_BY_SIGNAL ||
        registers_load(&own.self.space, &frame->registers))
        return;
    if (frame->pc_is_exact)
        return_from_signal(frame, own.signal_context);
    host_resume(frame->registers.words, frame->pc, shadow_sp_at(frame_sp(HOST_ARCH, frame)));
}

bool clew_cursor_procedure(const clew_cursor *cursor, clew_procedure *procedure)
{
    const struct self_cursor *own = viewed(cursor);
    struct self_space self = own->self;
    return self_procedure_at(&self, lookup_address(own->frame.pc, own->frame.pc_is_exact),
                             procedure);
}
