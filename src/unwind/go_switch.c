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

/* Bounds on cgocallback. */
#define LARGEST_CALLBACK_FRAME 64
#define LONGEST_PROLOGUE 32

/* A frame that is being left. Each way of leaving is false, and changes nothing, if it fails. */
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
static bool find_caller(const struct crossing *crossing, uint64_t sp, struct frame *caller)
{
    struct go_code code;
    *caller = *crossing->frame;
    register_set(&caller->registers, crossing->arch->stack_pointer, sp);
    return (sp >= crossing->sp || caller->descents++ < MOST_DESCENTS) &&
           !go_leave_frame(crossing->space, caller, crossing->size) &&
           is_go_code(crossing->space, caller->pc - 1, &code);
}

/* `g` has that stack, or is 0 if it stays the same. */
static bool leave_from(const struct crossing *crossing, uint64_t sp, uint64_t g)
{
    struct frame caller;
    if (!find_caller(crossing, sp, &caller))
        return false;
    if (g)
        go_set_g(crossing->arch, &caller, g);
    *crossing->frame = caller;
    return true;
}

static bool leave_in_place(const struct crossing *crossing)
{
    return !go_leave_frame(crossing->space, crossing->frame, crossing->size);
}

/* The function that a frame has called, unless through a pointer; or 0. */
static uint64_t called_by(struct address_space *space, const struct frame *caller)
{
    uint8_t code[CODE_WINDOW];
    uint64_t target;
    return space->read(space, caller->pc - sizeof code, code, sizeof code) &&
                   space->arch->call_before(code, caller->pc, &target) == DIRECT_CALL
               ? target
               : 0;
}

/* Leaves a frame whose stack pointer may be `sp`, if a call that leads here proves it. */
static bool leave_if_called(const struct crossing *crossing, uint64_t sp)
{
    struct frame caller;
    if (!find_caller(crossing, sp, &caller) ||
        called_by(crossing->space, &caller) != crossing->code->start)
        return false;
    *crossing->frame = caller;
    return true;
}

static bool has_switched(const struct crossing *crossing, const struct go_machine *machine,
                         uint64_t depth)
{
    return machine->system.sp - crossing->sp <= depth;
}

static bool leave_for_goroutine(const struct crossing *crossing, const struct go_g *user)
{
    return user->sp && leave_from(crossing, user->sp, user->address);
}

static bool leave_systemstack(const struct crossing *crossing)
{
    struct go_machine machine;
    if (!go_machine_of(crossing->space, crossing->frame, &machine))
        return false;
    return has_switched(crossing, &machine, SYSTEMSTACK_DEPTH)
               ? leave_for_goroutine(crossing, &machine.user)
               : leave_in_place(crossing);
}

/* A function calls morestack before it has a frame, and passes its link register in this one. */
#define AARCH64_MORESTACK_LINK 3

static bool leave_before_switch(const struct crossing *crossing, enum go_role role)
{
    struct registers *registers = &crossing->frame->registers;
    uint64_t link;
    bool has_link = role == GO_MORESTACK && crossing->arch->machine == EM_AARCH64 &&
                    !register_get(crossing->space, registers, AARCH64_MORESTACK_LINK, &link);
    if (!leave_in_place(crossing))
        return false;
    if (has_link)
        register_set(registers, crossing->arch->link_register, link);
    return true;
}

static clew_end end_unless(bool has_left)
{
    return has_left ? CLEW_END_NONE : CLEW_END_OTHER_STACK;
}

/*
 * While a callback from C sleeps, the scheduler runs on top of cgocallback's frame and those of C.
 * No return address leads into cgocallback, so its frame is passed over.
 */
static bool leave_sleeping_callback(struct crossing crossing, const struct go_machine *machine)
{
    struct address_space *space = crossing.space;
    uint32_t word = crossing.arch->address_size;
    for (crossing.size = word; crossing.size <= LARGEST_CALLBACK_FRAME; crossing.size += word) {
        struct frame caller;
        struct go_code code;
        if (find_caller(&crossing, machine->system.sp, &caller) &&
            is_go_code(space, called_by(space, &caller) + LONGEST_PROLOGUE, &code) &&
            go_role_of(&code) == GO_CALLBACK && (uint32_t)code.frame_size == crossing.size) {
            *crossing.frame = caller;
            return true;
        }
    }
    return false;
}

/* morestack and mcall save their caller and never return. The goroutine may soon be dropped. */
static clew_end leave_for_good(const struct crossing *crossing, enum go_role role)
{
    struct address_space *space = crossing->space;
    struct frame *frame = crossing->frame;
    struct go_machine machine;
    /* Nearly all that mcall calls does so at once, and the runtime itself stops there. */
    if (!go_machine_of(space, frame, &machine))
        return role == GO_MCALL && !frame->pc_is_exact ? CLEW_END_OUTERMOST : CLEW_END_OTHER_STACK;
    const struct go_g *user = &machine.user;
    if (range_holds(user->stack, crossing->sp))
        return end_unless(leave_before_switch(crossing, role));
    struct go_code code;
    if (!user->sp || !is_go_code(space, user->pc, &code) || code.start == user->pc)
        return leave_sleeping_callback(*crossing, &machine) ? CLEW_END_NONE : CLEW_END_OUTERMOST;
    struct caller caller = {.pc = user->pc, .sp = user->sp, .found_by = CLEW_FOUND_BY_CFI};
    clew_end end = frame_become(space, frame, caller);
    if (end)
        return end;
    frame->registers.known = slot_bit(crossing->arch->stack_pointer);
    go_set_g(crossing->arch, frame, user->address);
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

static bool leave_by_note(const struct crossing *crossing, const struct call_note *note)
{
    struct address_space *space = crossing->space;
    uint64_t address, depth;
    struct go_g g;
    if (note->machine != crossing->arch->machine ||
        !space_read_word(space, crossing->sp + note->g, &address) ||
        !space_read_word(space, crossing->sp + note->depth, &depth))
        return false;
    if (!address)
        return depth - crossing->sp - 1 < CALL_TO_C_DEPTH && leave_from(crossing, depth, 0);
    if (!go_read_g(space, address, &g) || !range_holds(g.stack, g.stack.end - depth) ||
        !leave_from(crossing, g.stack.end - depth, address))
        return false;
    crossing->frame->go_system_sp = crossing->sp;
    return true;
}

static bool leave_call_to_c(const struct crossing *crossing)
{
    struct go_machine machine;
    if (crossing->frame->pc_is_exact && go_machine_of(crossing->space, crossing->frame, &machine)) {
        if (range_holds(machine.user.stack, crossing->sp))
            return leave_in_place(crossing);
        if (has_switched(crossing, &machine, CALL_TO_C_DEPTH))
            return leave_for_goroutine(crossing, &machine.user);
    }
    for (size_t i = 0; i < COUNT_OF(call_notes); i++) {
        if (leave_by_note(crossing, &call_notes[i]))
            return true;
    }
    return leave_if_called(crossing, crossing->sp);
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
static bool leave_callback(const struct crossing *crossing)
{
    if (!is_on_goroutine_side(crossing))
        return leave_in_place(crossing);
    struct go_machine machine;
    if (!go_machine_of(crossing->space, crossing->frame, &machine))
        return false;
    uint64_t top_offset = crossing->arch->machine == EM_AARCH64 ? 16 : 0;
    uint64_t sp = machine.system.sp;
    for (uint64_t outer; sp < crossing->frame->go_system_sp; sp = outer) {
        if (!space_read_word(crossing->space, sp + top_offset, &outer) || outer <= sp)
            return false;
    }
    return leave_from(crossing, sp, machine.system.address);
}

/* Past the first instructions, the stack pointer is kept in a register that C preserves. */
static bool leave_call_to_vdso(const struct crossing *crossing)
{
    if (crossing->frame->pc_is_exact && leave_if_called(crossing, crossing->sp))
        return true;
    const struct arch *arch = crossing->arch;
    uint8_t slot = arch->machine == EM_X86_64    ? 12
                   : arch->machine == EM_AARCH64 ? 20
                   : arch->machine == EM_386     ? arch->frame_pointer
                                                 : NO_REGISTER;
    uint64_t sp;
    return !register_get(crossing->space, &crossing->frame->registers, slot, &sp) &&
           leave_from(crossing, sp, 0);
}

/* Most of the others only align the stack for C. */
static bool leave_other_switch(const struct crossing *crossing)
{
    for (uint64_t gap = 0; gap < C_STACK_ALIGNMENT; gap += crossing->arch->address_size) {
        if (leave_if_called(crossing, crossing->sp + gap))
            return true;
    }
    return false;
}

clew_end go_leave_switch(struct address_space *space, struct frame *frame,
                         const struct go_code *code, enum go_role role)
{
    const struct crossing crossing = {
        space, space->arch, frame, code, frame_sp(space->arch, frame), (uint32_t)code->frame_size};
    switch (role) {
    case GO_CLONE: /* in the middle of which a new thread starts, with nothing on its stack */
        return frame->pc_is_exact && leave_from(&crossing, crossing.sp, 0) ? CLEW_END_NONE
                                                                           : CLEW_END_OUTERMOST;
    case GO_MORESTACK:
    case GO_MCALL:
        return leave_for_good(&crossing, role);
    case GO_SYSTEMSTACK:
        return end_unless(leave_systemstack(&crossing));
    case GO_CALL_TO_C:
        return end_unless(leave_call_to_c(&crossing));
    case GO_CALLBACK:
        return end_unless(leave_callback(&crossing));
    case GO_CALL_TO_VDSO:
        return end_unless(leave_call_to_vdso(&crossing));
    default:
        return end_unless(leave_other_switch(&crossing));
    }
}
