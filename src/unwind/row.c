#include "unwind/row.h"

#include "arch/host.h"
#include "dwarf/expression.h"
#include "dwarf/operations.h"

/* Every rule is evaluated against the callee's registers, never against half-updated ones. */
struct context {
    struct evaluator evaluator;
    struct address_space *space;
    const struct fde *fde;
    const struct frame *callee;
    uint64_t cfa;
};

static clew_end callee_register(const struct context *context, uint64_t number, uint64_t *value)
{
    const struct arch *arch = context->space->arch;
    uint8_t slot = arch_slot(arch, number);
    /* Where the return address is no register, its column stands for the pc; PLT stubs use it. */
    if (slot == NO_REGISTER && number == context->fde->cie.return_column) {
        *value = context->callee->pc;
        return CLEW_END_NONE;
    }
    /* A frame that holds SVE's vectors is measured in their length, which calls do not change. */
    if (slot == NO_REGISTER && number == arch->granules_number) {
        *value = context->space->vector_granules;
        *value = !*value && arch == HOST_ARCH ? host_vector_granules() : *value;
        return *value ? CLEW_END_NONE : CLEW_END_UNKNOWN_REGISTER;
    }
    return register_get(context->space, &context->callee->registers, slot, value);
}

static bool read_register(struct evaluator *evaluator, uint64_t number, uint64_t *value)
{
    return !callee_register(CONTAINER_OF(evaluator, struct context, evaluator), number, value);
}

static bool read_memory(struct evaluator *evaluator, uint64_t address, size_t size, uint64_t *value)
{
    struct context *context = CONTAINER_OF(evaluator, struct context, evaluator);
    return space_read_number(context->space, address, size, value);
}

static clew_end evaluate(struct context *context, uint64_t operand, const uint64_t *pushed,
                         uint64_t *value)
{
    static const clew_end ends[] = {
        [EVALUATED] = CLEW_END_NONE,
        [EVALUATION_LACKS_REGISTER] = CLEW_END_UNKNOWN_REGISTER,
        [EVALUATION_LACKS_MEMORY] = CLEW_END_UNREADABLE_MEMORY,
        [EVALUATION_INVALID] = CLEW_END_BAD_UNWIND_INFO,
    };
    struct span expression = cfa_expression(&context->fde->section, operand);
    return ends[expression_evaluate(&context->evaluator, expression, pushed, value)];
}

static clew_end find_cfa(struct context *context, const struct cfi_row *row)
{
    if (row->cfa_is_expression)
        return evaluate(context, row->cfa_expression, NULL, &context->cfa);
    if (row->cfa_slot == NO_REGISTER)
        return CLEW_END_BAD_UNWIND_INFO;
    clew_end end =
        register_get(context->space, &context->callee->registers, row->cfa_slot, &context->cfa);
    context->cfa += row->cfa_offset;
    return end;
}

/* For a rule that is stated, and is not "same value". The word is an address if `*is_saved`. */
static clew_end follow_rule(struct context *context, uint8_t kind, uint64_t operand, uint64_t *word,
                            bool *is_saved)
{
    *is_saved = kind == RULE_AT_OFFSET || kind == RULE_AT_EXPRESSION;
    switch (kind) {
    case RULE_AT_OFFSET:
    case RULE_IS_OFFSET:
        *word = context->cfa + operand;
        return CLEW_END_NONE;
    case RULE_AT_EXPRESSION:
    case RULE_IS_EXPRESSION:
        return evaluate(context, operand, &context->cfa, word);
    case RULE_IN_REGISTER:
        return callee_register(context, operand, word);
    default:
        return CLEW_END_UNKNOWN_REGISTER;
    }
}

static clew_end value_by_rule(struct context *context, uint8_t kind, uint64_t operand,
                              uint64_t *value)
{
    bool is_saved;
    clew_end end = follow_rule(context, kind, operand, value, &is_saved);
    if (!end && is_saved && !space_read_word(context->space, *value, value))
        return CLEW_END_UNREADABLE_MEMORY;
    return end;
}

static clew_end find_caller(struct context *context, const struct cfi_rules *rules,
                            struct caller *caller)
{
    const struct cie *cie = &context->fde->cie;
    uint8_t sp = context->space->arch->stack_pointer;
    *caller = (struct caller){
        .sp = context->cfa,
        .found_by = cie->is_signal_frame ? CLEW_FOUND_BY_SIGNAL : CLEW_FOUND_BY_CFI,
    };
    clew_end end = CLEW_END_NONE;
    if (rules->kinds[sp] > RULE_SAME_VALUE)
        end = value_by_rule(context, rules->kinds[sp], rules->operands[sp], &caller->sp);
    if (end)
        return end;
    if (rules->kinds[RETURN_COLUMN] == RULE_AT_OFFSET)
        caller->pc_place = context->cfa + rules->operands[RETURN_COLUMN];
    if (rules->kinds[RETURN_COLUMN] > RULE_SAME_VALUE)
        return value_by_rule(context, rules->kinds[RETURN_COLUMN], rules->operands[RETURN_COLUMN],
                             &caller->pc);
    /* It is still in the link register, for which PowerPC's .debug_frame has a second number. */
    const struct arch *arch = context->space->arch;
    uint8_t slot = arch_slot(arch, cie->return_column);
    return register_get(context->space, &context->callee->registers,
                        slot == NO_REGISTER ? arch->link_register : slot, &caller->pc);
}

/*
 * In a realigned frame gcc places the saved registers by the frame pointer, and goes on saying so
 * after the epilogue has restored them all. The frame pointer is then no longer in the frame.
 */
static bool is_stale(const struct context *context, const struct cfi_row *row, unsigned slot)
{
    const struct arch *arch = context->space->arch;
    if (row->cfa_is_expression || row->rules.kinds[slot] != RULE_AT_EXPRESSION ||
        !context->callee->pc_is_exact)
        return false;
    struct span expression = cfa_expression(&context->fde->section, row->rules.operands[slot]);
    uint64_t fp;
    return expression.size && expression.data[0] == DW_OP_breg0 + arch->frame_pointer &&
           !callee_register(context, arch->frame_pointer, &fp) &&
           !range_holds((struct range){frame_sp(arch, context->callee), context->cfa}, fp);
}

static void recover_registers(struct context *context, const struct cfi_row *row,
                              struct registers *registers)
{
    const struct cfi_rules *rules = &row->rules;
    for (unsigned slot = 0; slot < MOST_REGISTERS; slot++) {
        uint8_t kind = rules->kinds[slot];
        uint64_t word;
        bool is_saved;
        if (kind == RULE_UNSTATED || slot == context->space->arch->stack_pointer)
            continue;
        if (kind == RULE_SAME_VALUE || is_stale(context, row, slot))
            registers->known |= context->callee->registers.known & slot_bit(slot);
        else if (follow_rule(context, kind, rules->operands[slot], &word, &is_saved))
            registers->known &= ~slot_bit(slot);
        else if (is_saved)
            register_set_saved(registers, slot, word);
        else
            register_set(registers, slot, word);
    }
}

clew_end row_apply(const struct cfi_row *row, const struct unwind_info *info,
                   struct address_space *space, struct frame *frame)
{
    if (row->rules.kinds[RETURN_COLUMN] == RULE_UNDEFINED)
        return CLEW_END_OUTERMOST;
    const struct frame callee = *frame;
    struct context context = {
        .evaluator = {.address_size = space->arch->address_size,
                      .big_endian = space->big_endian,
                      .load_bias = info->bias,
                      .read_register = read_register,
                      .read_memory = read_memory},
        .space = space,
        .fde = &info->fde,
        .callee = &callee,
    };
    struct caller caller;
    clew_end end = find_cfa(&context, row);
    if (!end)
        end = find_caller(&context, &row->rules, &caller);
    if (!end)
        end = frame_become(space, frame, caller);
    if (!end)
        recover_registers(&context, row, &frame->registers);
    return end;
}
