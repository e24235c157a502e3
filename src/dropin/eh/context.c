#include "dropin/eh/context.h"

#include "arch/host.h"

static ALWAYS_INLINE unsigned number_of(unsigned slot)
{
    const struct arch *arch = HOST_ARCH;
    return slot < arch->first_run_count ? slot
                                        : slot - arch->first_run_count + arch->second_run_number;
}

void context_from_frame(struct unwind_context *context, const struct frame *frame,
                        const clew_procedure *procedure)
{
    const struct registers *registers = &frame->registers;
    /* The rest read as 0, and can be set. */
#pragma GCC unroll 18
    for (size_t number = 0; number < CONTEXT_COLUMNS; number++)
        ((volatile uint64_t *)context->registers)[number] = 0;
    memset(context->is_value, true, sizeof context->is_value);
    for (uint64_t left = registers->known; left; left &= left - 1) {
        unsigned slot = (unsigned)__builtin_ctzll(left);
        unsigned number = number_of(slot);
        context->registers[number] = registers->words[slot];
        context->is_value[number] = !(registers->saved & slot_bit(slot));
    }
    context->sp = frame_sp(HOST_ARCH, frame);
    context->pc = frame->pc;
    context->lsda = procedure->lsda;
    context->bases = (struct unwind_bases){.function = procedure->start};
    context->flags = CONTEXT_HAS_VALUES | (frame->pc_is_exact ? CONTEXT_PC_IS_EXACT : 0);
    context->version = context->arguments_size = 0;
}

static ALWAYS_INLINE bool holds_value(const struct unwind_context *context, unsigned number)
{
    return (context->flags & CONTEXT_HAS_VALUES) && context->is_value[number];
}

static ALWAYS_INLINE uint64_t value_of(const struct unwind_context *context, unsigned number)
{
    uint64_t word = context->registers[number];
    return holds_value(context, number) || !word ? word : read_in_place(word);
}

void context_install(struct unwind_context *context, uint64_t pushed, uint64_t shadow_sp)
{
    const struct arch *arch = HOST_ARCH;
    uint64_t slots[MOST_REGISTERS];
    uint64_t wanted = context->flags & CONTEXT_PC_IS_EXACT
                          ? slot_bit(arch->first_run_count + arch->second_run_count) - 1
                          : arch->preserved_mask | (slot_bit(DATA_REGISTERS) - 1);
    for (; wanted; wanted &= wanted - 1) {
        unsigned slot = (unsigned)__builtin_ctzll(wanted);
        slots[slot] = value_of(context, number_of(slot));
    }
    slots[arch->stack_pointer] = context->sp + pushed;
    host_resume(slots, context->pc, shadow_sp);
}

uint64_t _Unwind_GetGR(struct unwind_context *context, int number)
{
    return (unsigned)number < CONTEXT_COLUMNS ? value_of(context, (unsigned)number) : 0;
}

/* libgcc installs a register from the place where it was saved, so that is what must change. */
UNSANITIZED void _Unwind_SetGR(struct unwind_context *context, int number, uint64_t value)
{
    if ((unsigned)number >= CONTEXT_COLUMNS)
        return;
    if (holds_value(context, (unsigned)number))
        context->registers[number] = value;
    else if (context->registers[number])
        *(unaligned_u64 *)context->registers[number] = value;
}

uint64_t _Unwind_GetIP(struct unwind_context *context)
{
    return context->pc;
}

uint64_t _Unwind_GetIPInfo(struct unwind_context *context, int *is_exact)
{
    *is_exact = (context->flags & CONTEXT_PC_IS_EXACT) != 0;
    return context->pc;
}

void _Unwind_SetIP(struct unwind_context *context, uint64_t pc)
{
    context->pc = pc;
}

uint64_t _Unwind_GetCFA(struct unwind_context *context)
{
    return context->sp;
}

uint64_t _Unwind_GetLanguageSpecificData(struct unwind_context *context)
{
    return context->lsda;
}

uint64_t _Unwind_GetRegionStart(struct unwind_context *context)
{
    return context->bases.function;
}

uint64_t _Unwind_GetTextRelBase(struct unwind_context *context)
{
    return context->bases.text;
}

uint64_t _Unwind_GetDataRelBase(struct unwind_context *context)
{
    return context->bases.data;
}

uint64_t _Unwind_FindEnclosingFunction(uint64_t return_address)
{
    struct unwind_bases bases;
    return _Unwind_Find_FDE(lookup_address(return_address, false), &bases) ? bases.function : 0;
}
