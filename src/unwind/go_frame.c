#include "unwind/go_frame.h"

#include <elf.h>

#include "unwind/go_machine.h"
#include "unwind/guess.h"
#include "unwind/step.h"

static const struct {
    const char *name;
    enum go_role role;
} roles[] = {
    {"runtime.goexit", GO_GOROUTINE_TOP},
    {"runtime.mstart", GO_TOP},
    {"runtime.rt0_go", GO_TOP},
    {"runtime.lessstack", GO_TOP}, /* this and the next until Go 1.3 */
    {"_rt0_go", GO_TOP},
    {"_rt0_amd64", GO_TOP},
    {"_rt0_amd64_linux", GO_TOP},
    {"_rt0_arm64_linux", GO_TOP},
    {"runtime.sigreturn", GO_SIGNAL_RETURN},
    {"runtime.sigreturn__sigaction", GO_SIGNAL_RETURN},
    {"runtime.sigpanic", GO_INJECTED},
    {"runtime.sigpanic0", GO_INJECTED},
    {"runtime.debugCallV2", GO_INJECTED},
    {"runtime.asyncPreempt", GO_PREEMPTION},
    {"crosscall2", GO_ENTRY_FROM_C},
    {"runtime.systemstack_switch", GO_SWITCH_MARK},
    {"runtime.clone", GO_CLONE},
    {"runtime.systemstack", GO_SYSTEMSTACK},
    {"runtime.morestack", GO_MORESTACK},
    {"runtime.morestack_noctxt", GO_MORESTACK},
    {"runtime.mcall", GO_MCALL},
    {"runtime.asmcgocall", GO_CALL_TO_C},
    {"runtime.cgocallback", GO_CALLBACK},
    {"runtime.cgocallback_gofunc", GO_CALLBACK},
    {"runtime.nanotime1", GO_CALL_TO_VDSO},
    {"runtime.walltime", GO_CALL_TO_VDSO},
    {"runtime.vgetrandom1", GO_CALL_TO_VDSO},
    {"time.now", GO_CALL_TO_VDSO},
};

enum go_role go_role_of(const struct go_code *code)
{
    for (size_t i = 0; !code->is_wrapper && i < COUNT_OF(roles); i++) {
        /* On some CPUs and in some releases, a clock is read by ordinary code. */
        if (strcmp(code->name, roles[i].name) == 0 &&
            (roles[i].role != GO_CALL_TO_VDSO || code->writes_sp))
            return roles[i].role;
    }
    return code->writes_sp ? GO_OTHER_SWITCH : GO_ORDINARY;
}

/* Registers that the runtime's assembly stores one after another, by their slots. */
struct save_area {
    uint16_t machine;
    enum go_role role;
    uint8_t first_word;
    uint8_t count;
    uint8_t slots[26];
};

/* clang-format off */
static const struct save_area save_areas[] = {
    {EM_X86_64, GO_PREEMPTION, 0, 14, {0, 2, 1, 3, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15}},
    {EM_X86_64, GO_ENTRY_FROM_C, 3, 5, {3, 12, 13, 14, 15}},
    {EM_AARCH64, GO_PREEMPTION, 1, 26,
     {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 19, 20, 21, 22, 23, 24, 25, 26}},
    {EM_AARCH64, GO_ENTRY_FROM_C, 4, 19,
     {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 32, 33, 34, 35, 36, 37, 38, 39, 29}},
};
/* clang-format on */

/* Go 1.16 and older gave crosscall2 a larger frame on x86-64, and another order. */
#define OLD_ENTRY_FRAME_SIZE 0x58

/* crosscall2 is alone in keeping its return address as C does on AArch64, in this word. */
#define ENTRY_RETURN_WORD 23

static bool has_link_register(const struct arch *arch)
{
    return arch->link_register != NO_REGISTER;
}

/* Where a frame keeps its caller's frame pointer; 0 if that is still in the register. */
static uint64_t frame_pointer_place(struct address_space *space, const struct frame *frame,
                                    uint32_t size)
{
    const struct arch *arch = space->arch;
    if (size == 0 || (arch->machine != EM_X86_64 && arch->machine != EM_AARCH64))
        return 0;
    uint64_t lowest = frame_sp(arch, frame) - arch->address_size;
    uint64_t place = lowest + (has_link_register(arch) ? 0 : size);
    uint64_t current;
    /* Outside the prologue and epilogue, the register points into the frame. */
    bool is_saved = !frame->pc_is_exact ||
                    (!register_get(space, &frame->registers, arch->frame_pointer, &current) &&
                     range_holds((struct range){lowest, place + 1}, current));
    return is_saved ? place : 0;
}

/* Takes the return address from `pc_place`, or for 0 from the link register. */
static ALWAYS_INLINE clew_end leave(struct address_space *space, struct frame *frame, uint32_t size,
                                    uint64_t pc_place)
{
    const struct arch *arch = space->arch;
    struct caller caller = {
        .pc_place = pc_place,
        .sp = frame_sp(arch, frame) + size + (has_link_register(arch) ? 0 : arch->address_size),
        .found_by = CLEW_FOUND_BY_CFI,
    };
    if (pc_place && !space_read_word(space, pc_place, &caller.pc))
        return CLEW_END_UNREADABLE_MEMORY;
    clew_end end = pc_place
                       ? CLEW_END_NONE
                       : register_get(space, &frame->registers, arch->link_register, &caller.pc);
    uint64_t frame_pointer = frame_pointer_place(space, frame, size);
    if (end || (end = frame_become(space, frame, caller)))
        return end;
    /* Calls in Go preserve no other register. */
    uint8_t g = go_g_register(arch);
    frame->registers.known &= slot_bit(arch->stack_pointer) | slot_bit(arch->frame_pointer) |
                              (g == NO_REGISTER ? 0 : slot_bit(g));
    if (frame_pointer)
        register_set_saved(&frame->registers, arch->frame_pointer, frame_pointer);
    return CLEW_END_NONE;
}

clew_end go_leave_frame(struct address_space *space, struct frame *frame, uint32_t size)
{
    uint64_t sp = frame_sp(space->arch, frame);
    return leave(space, frame, size, !has_link_register(space->arch) ? sp + size : size ? sp : 0);
}

static void restore_saved(const struct arch *arch, enum go_role role, uint64_t sp,
                          struct registers *registers)
{
    for (const struct save_area *area = save_areas; area < save_areas + COUNT_OF(save_areas);
         area++) {
        for (size_t i = 0; area->machine == arch->machine && area->role == role && i < area->count;
             i++)
            register_set_saved(registers, area->slots[i],
                               sp + (area->first_word + i) * arch->address_size);
    }
}

static clew_end leave_injected(struct address_space *space, struct frame *frame, uint32_t size,
                               enum go_role role)
{
    const struct arch *arch = space->arch;
    uint64_t sp = frame_sp(arch, frame);
    bool has_saved = !frame->pc_is_exact;
    clew_end end = go_leave_frame(space, frame, size);
    if (end)
        return end;
    frame->pc_is_exact = true;
    if (has_saved)
        restore_saved(arch, role, sp, &frame->registers);
    if (has_link_register(arch)) {
        /* The handler pushed the link register to make room for the interrupted pc. */
        uint64_t pushed = frame_sp(arch, frame);
        uint64_t room = arch->machine == EM_AARCH64 ? 16 : arch->machine == EM_PPC64 ? 32 : 8;
        register_set_saved(&frame->registers, arch->link_register, pushed);
        register_set(&frame->registers, arch->stack_pointer, pushed + room);
    }
    return CLEW_END_NONE;
}

static clew_end leave_entry_from_c(struct address_space *space, struct frame *frame, uint32_t size)
{
    const struct arch *arch = space->arch;
    const struct frame entry = *frame;
    uint64_t sp = frame_sp(arch, frame);
    uint64_t word = arch->address_size;
    clew_end end =
        arch->machine == EM_AARCH64 && size
            ? leave(space, frame, size, entry.pc_is_exact ? 0 : sp + ENTRY_RETURN_WORD * word)
            : go_leave_frame(space, frame, size);
    if (end)
        return end;
    if (size == 0)
        frame->registers.known |= entry.registers.known & arch->preserved_mask;
    else if (!entry.pc_is_exact && size != OLD_ENTRY_FRAME_SIZE)
        restore_saved(arch, GO_ENTRY_FROM_C, sp, &frame->registers);
    return CLEW_END_NONE;
}

static clew_end cache_and_apply(struct address_space *space, struct frame *frame,
                                const struct go_code *code, uint8_t flag)
{
    struct rule rule = {.core = {.cfa_offset = (uint32_t)code->frame_size, .flags = flag}};
    frame_cache_rule(space, frame, &rule, code->witness);
    return flag == RULE_IS_GO ? go_leave_frame(space, frame, rule.core.cfa_offset)
                              : rule_apply(&rule, space, frame);
}

clew_end go_step(struct address_space *space, struct frame *frame, const struct go_code *code)
{
    enum go_role role = go_role_of(code);
    /* A handler returns to the first byte of the trampoline, so `code` is what comes before it. */
    if (role == GO_SIGNAL_RETURN ? frame->pc_is_exact : is_sigreturn_at(space, frame->pc))
        return cache_and_apply(space, frame, code, RULE_SIGNAL_FRAME);
    if (code->frame_size < 0)
        return CLEW_END_NO_UNWIND_INFO;
    uint32_t size = (uint32_t)code->frame_size;
    switch (role) {
    case GO_TOP:
    case GO_GOROUTINE_TOP:
        return cache_and_apply(space, frame, code, RULE_OUTERMOST);
    case GO_INJECTED:
    case GO_PREEMPTION:
        return leave_injected(space, frame, size, role);
    case GO_ENTRY_FROM_C:
        return leave_entry_from_c(space, frame, size);
    case GO_ORDINARY:
    case GO_SIGNAL_RETURN:
    case GO_SWITCH_MARK:
        return cache_and_apply(space, frame, code, RULE_IS_GO);
    default:
        return go_leave_switch(space, frame, code, role);
    }
}
