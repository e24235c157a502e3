/*
 * Go runs the scheduler, C and the vDSO on the thread's own stack, which it calls the system stack.
 * The few functions that switch have a frame on both, and may be caught on either.
 */
#include <elf.h>

#include "unwind/go_frame.h"
#include "unwind/go_machine.h"

/* How far below the top of the system stack a function stands once it has switched there. */
#define SYSTEMSTACK_DEPTH 16
#define CALL_TO_C_DEPTH 80

#define C_STACK_ALIGNMENT 16

/* A frame that is being left. */
struct crossing {
    struct address_space *space;
    const struct arch *arch;
    struct frame *frame;
    const struct go_code *code;
    uint64_t sp;
    uint32_t size;
};

static bool is_go_code(struct address_space *space, uint64_t address, struct go_code *code)
{
    return space->find_go_code(space, address, code) && code->frame_size >= 0;
}

/* The caller that the frame has if its stack pointer is `sp`. That must be Go code. */
static clew_end caller_from(const struct crossing *crossing, uint64_t sp, struct frame *caller,
                            struct go_code *code)
{
    *caller = *crossing->frame;
    if (sp < crossing->sp && caller->descents++ == MOST_DESCENTS)
        return CLEW_END_NO_PROGRESS;
    register_set(&caller->registers, crossing->arch->stack_pointer, sp);
    clew_end end = go_leave_frame(crossing->space, caller, crossing->size);
    if (end)
        return end;
    return is_go_code(crossing->space, caller->pc - 1, code) ? CLEW_END_NONE
                                                             : CLEW_END_NO_UNWIND_INFO;
}

static void set_g(const struct crossing *crossing, uint64_t g)
{
    uint8_t slot = go_g_register(crossing->arch);
    if (g && slot != NO_REGISTER)
        register_set(&crossing->frame->registers, slot, g);
}

/* `g` has that stack, or is 0 if it stays the same. */
static clew_end leave_from(const struct crossing *crossing, uint64_t sp, uint64_t g)
{
    struct frame caller;
    struct go_code code;
    clew_end end = caller_from(crossing, sp, &caller, &code);
    if (!end) {
        *crossing->frame = caller;
        set_g(crossing, g);
    }
    return end;
}

static clew_end leave_in_place(const struct crossing *crossing)
{
    return go_leave_frame(crossing->space, crossing->frame, crossing->size);
}

static bool is_called_from(const struct crossing *crossing, uint64_t return_address)
{
    uint8_t code[CODE_WINDOW];
    uint64_t target;
    return crossing->arch->call_before &&
           crossing->space->read(crossing->space, return_address - sizeof code, code,
                                 sizeof code) &&
           crossing->arch->call_before(code, return_address, &target) == DIRECT_CALL &&
           target == crossing->code->start;
}

/* Leaves a frame whose stack pointer may be `sp`, if a call that leads here proves it. */
static bool leave_if_called(const struct crossing *crossing, uint64_t sp)
{
    struct frame caller;
    struct go_code code;
    if (caller_from(crossing, sp, &caller, &code) || !is_called_from(crossing, caller.pc))
        return false;
    *crossing->frame = caller;
    return true;
}

static bool has_switched(const struct crossing *crossing, const struct go_machine *machine,
                         uint64_t depth)
{
    return machine->system.sp - crossing->sp <= depth;
}

static clew_end leave_for_goroutine(const struct crossing *crossing, const struct go_g *user)
{
    return user->sp ? leave_from(crossing, user->sp, user->address) : CLEW_END_NO_UNWIND_INFO;
}

static clew_end leave_systemstack(const struct crossing *crossing)
{
    struct go_machine machine;
    clew_end end = go_machine_of(crossing->space, crossing->frame, &machine);
    if (end)
        return end;
    return has_switched(crossing, &machine, SYSTEMSTACK_DEPTH)
               ? leave_for_goroutine(crossing, &machine.user)
               : leave_in_place(crossing);
}

/* A function calls morestack before it has a frame, and passes its link register in this one. */
#define AARCH64_MORESTACK_LINK 3

static clew_end leave_before_switch(const struct crossing *crossing, enum go_role role)
{
    struct registers *registers = &crossing->frame->registers;
    uint64_t link;
    bool has_link = role == GO_MORESTACK && crossing->arch->machine == EM_AARCH64 &&
                    !register_get(crossing->space, registers, AARCH64_MORESTACK_LINK, &link);
    clew_end end = leave_in_place(crossing);
    if (!end && has_link)
        register_set(registers, crossing->arch->link_register, link);
    return end;
}

/* morestack and mcall save their caller and never return. Soon the thread may drop the goroutine.
 */
static clew_end leave_for_good(const struct crossing *crossing, enum go_role role)
{
    struct address_space *space = crossing->space;
    struct frame *frame = crossing->frame;
    struct go_machine machine;
    clew_end end = go_machine_of(space, frame, &machine);
    if (end)
        return role == GO_MCALL && !frame->pc_is_exact ? CLEW_END_OUTERMOST : end;
    const struct go_g *user = &machine.user;
    if (range_holds(user->stack, crossing->sp))
        return leave_before_switch(crossing, role);
    struct go_code code;
    if (!user->sp || !is_go_code(space, user->pc, &code) || code.start == user->pc)
        return CLEW_END_OUTERMOST;
    end = frame_become(space, frame, (struct caller){user->pc, 0, user->sp, CLEW_FOUND_BY_CFI});
    if (end)
        return end;
    frame->registers.known = slot_bit(crossing->arch->stack_pointer);
    set_g(crossing, user->address);
    if (crossing->arch->link_register != NO_REGISTER)
        register_set(&frame->registers, crossing->arch->link_register,
                     user->link[!is_go_code(space, user->link[0], &code)]);
    return CLEW_END_NONE;
}

/*
 * Before it calls C, asmcgocall notes the g and how deep its stack was, for a callback may move
 * that. If it was on the system stack already, it notes no g and the stack pointer itself. The
 * offsets differ between releases, and the wrong ones do not lead to Go code.
 */
static const struct call_note {
    uint16_t machine;
    uint8_t g;
    uint8_t depth;
} call_notes[] = {{EM_X86_64, 8, 0}, {EM_X86_64, 48, 40}, {EM_AARCH64, 0, 8}, {EM_386, 8, 4}};

static clew_end leave_by_note(const struct crossing *crossing, const struct call_note *note)
{
    struct address_space *space = crossing->space;
    uint64_t address, depth;
    struct go_g g;
    if (!space_read_word(space, crossing->sp + note->g, &address) ||
        !space_read_word(space, crossing->sp + note->depth, &depth) ||
        (address && !go_read_g(space, address, &g)))
        return CLEW_END_UNREADABLE_MEMORY;
    if (!address)
        return depth - crossing->sp - 1 < CALL_TO_C_DEPTH ? leave_from(crossing, depth, 0)
                                                          : CLEW_END_NO_UNWIND_INFO;
    if (!range_holds(g.stack, g.stack.end - depth))
        return CLEW_END_NO_UNWIND_INFO;
    clew_end end = leave_from(crossing, g.stack.end - depth, address);
    if (!end)
        crossing->frame->go_system_sp = crossing->sp;
    return end;
}

static clew_end leave_call_to_c(const struct crossing *crossing)
{
    struct go_machine machine;
    if (crossing->frame->pc_is_exact &&
        !go_machine_of(crossing->space, crossing->frame, &machine)) {
        if (range_holds(machine.user.stack, crossing->sp))
            return leave_in_place(crossing);
        if (has_switched(crossing, &machine, CALL_TO_C_DEPTH))
            return leave_for_goroutine(crossing, &machine.user);
    }
    bool is_unreadable = false;
    for (size_t i = 0; i < COUNT_OF(call_notes); i++) {
        if (call_notes[i].machine != crossing->arch->machine)
            continue;
        clew_end end = leave_by_note(crossing, &call_notes[i]);
        if (!end)
            return end;
        is_unreadable |= end == CLEW_END_UNREADABLE_MEMORY;
    }
    if (leave_if_called(crossing, crossing->sp))
        return CLEW_END_NONE;
    return is_unreadable ? CLEW_END_UNREADABLE_MEMORY : CLEW_END_NO_UNWIND_INFO;
}

/* On a goroutine's stack, cgocallback seems to be called by whatever last left that stack. */
static bool is_on_goroutine_side(const struct crossing *crossing)
{
    struct frame caller = *crossing->frame;
    struct go_code code;
    /* No call precedes that address, which may be a function's first. */
    if (go_leave_frame(crossing->space, &caller, crossing->size) ||
        !is_go_code(crossing->space, caller.pc, &code))
        return false;
    enum go_role role = go_role_of(&code);
    return role == GO_SWITCH_MARK || role == GO_CALL_TO_C || role == GO_GOROUTINE_TOP;
}

/* The top of the system stack is the innermost callback's frame, and each holds the top before. */
static clew_end leave_callback(const struct crossing *crossing)
{
    if (!is_on_goroutine_side(crossing))
        return leave_in_place(crossing);
    struct go_machine machine;
    clew_end end = go_machine_of(crossing->space, crossing->frame, &machine);
    if (end)
        return end;
    uint64_t top_offset = crossing->arch->machine == EM_AARCH64 ? 16 : 0;
    uint64_t sp = machine.system.sp;
    for (uint64_t outer; sp < crossing->frame->go_system_sp; sp = outer) {
        if (!space_read_word(crossing->space, sp + top_offset, &outer))
            return CLEW_END_UNREADABLE_MEMORY;
        if (outer <= sp)
            return CLEW_END_NO_PROGRESS;
    }
    return leave_from(crossing, sp, machine.system.address);
}

/* Past the first instructions, the stack pointer is kept in a register that C preserves. */
static clew_end leave_call_to_vdso(const struct crossing *crossing)
{
    if (crossing->frame->pc_is_exact && leave_if_called(crossing, crossing->sp))
        return CLEW_END_NONE;
    uint16_t cpu = crossing->arch->machine;
    uint8_t slot = cpu == EM_X86_64 ? 12 : cpu == EM_AARCH64 ? 20 : NO_REGISTER;
    uint64_t sp;
    clew_end end = register_get(crossing->space, &crossing->frame->registers, slot, &sp);
    return end ? end : leave_from(crossing, sp, 0);
}

/* A new thread starts in the middle of clone, with its parent's registers and another stack. */
static clew_end leave_clone(const struct crossing *crossing)
{
    if (!crossing->frame->pc_is_exact || leave_from(crossing, crossing->sp, 0))
        return CLEW_END_OUTERMOST;
    return CLEW_END_NONE;
}

/* Most of the others only align the stack for C. */
static clew_end leave_other_switch(const struct crossing *crossing)
{
    for (uint64_t gap = 0; gap < C_STACK_ALIGNMENT; gap += crossing->arch->address_size) {
        if (leave_if_called(crossing, crossing->sp + gap))
            return CLEW_END_NONE;
    }
    return CLEW_END_NO_UNWIND_INFO;
}

clew_end go_leave_switch(struct address_space *space, struct frame *frame,
                         const struct go_code *code, enum go_role role)
{
    const struct crossing crossing = {
        space, space->arch, frame, code, frame_sp(space->arch, frame), (uint32_t)code->frame_size};
    switch (role) {
    case GO_CLONE:
        return leave_clone(&crossing);
    case GO_SYSTEMSTACK:
        return leave_systemstack(&crossing);
    case GO_MORESTACK:
    case GO_MCALL:
        return leave_for_good(&crossing, role);
    case GO_CALL_TO_C:
        return leave_call_to_c(&crossing);
    case GO_CALLBACK:
        return leave_callback(&crossing);
    case GO_CALL_TO_VDSO:
        return leave_call_to_vdso(&crossing);
    default:
        return leave_other_switch(&crossing);
    }
}
