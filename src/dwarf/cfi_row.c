#include "dwarf/cfi_row.h"

/* Compilers never nest remembered states; the limit bounds the looking ahead. */
#define MOST_OPEN_STATES 64

struct machine {
    const struct fde *fde;
    const struct arch *arch;
    uint64_t address; /* whose row is wanted */
    struct cfi_row *row;
    const struct cfi_rules *initial;
};

struct position {
    struct cursor cursor;
    uint64_t location;
    uint64_t arguments_size;
};

/* Applies what is not part of a remembered state. False once past the wanted address. */
static ALWAYS_INLINE bool next_instruction(const struct machine *machine, struct position *position,
                                           struct cfa_instruction *instruction)
{
    if (cursor_at_end(&position->cursor))
        return false;
    *instruction = cfa_decode(machine->fde, &position->cursor);
    if (instruction->action == CFA_ADVANCE)
        position->location += instruction->operand;
    else if (instruction->action == CFA_SET_LOCATION)
        position->location = instruction->operand;
    else if (instruction->action == CFA_SET_ARGUMENTS_SIZE)
        position->arguments_size = instruction->operand;
    return position->location <= machine->address;
}

/*
 * A state that is restored before the wanted address undoes everything since it was remembered,
 * and one that is not is never needed. So looking ahead replaces a stack of states, which a signal
 * handler has no room for.
 */
static ALWAYS_INLINE bool skip_if_restored(const struct machine *machine, struct position *position)
{
    struct position ahead = *position;
    size_t depth = 1;
    for (struct cfa_instruction next; depth && next_instruction(machine, &ahead, &next);) {
        depth += next.action == CFA_REMEMBER;
        depth -= next.action == CFA_RESTORE_REMEMBERED;
    }
    if (depth == 0)
        *position = ahead;
    return depth == 0;
}

static ALWAYS_INLINE void set_column(const struct machine *machine, size_t column,
                                     const struct cfa_instruction *instruction)
{
    struct cfi_rules *rules = &machine->row->rules;
    if (instruction->action == CFA_SET_RULE) {
        rules->kinds[column] = (uint8_t)instruction->rule;
        rules->operands[column] = instruction->operand;
    } else {
        rules->kinds[column] = machine->initial->kinds[column];
        rules->operands[column] = machine->initial->operands[column];
    }
}

static ALWAYS_INLINE void execute(const struct machine *machine,
                                  const struct cfa_instruction *instruction)
{
    struct cfi_row *row = machine->row;
    enum cfa_action action = instruction->action;
    uint8_t slot = arch_slot(machine->arch, instruction->column);
    if (action == CFA_SET_RULE || action == CFA_RESTORE_RULE) {
        if (instruction->column == machine->fde->cie.return_column)
            set_column(machine, RETURN_COLUMN, instruction);
        else if (slot != NO_REGISTER)
            set_column(machine, slot, instruction);
    }
    if (action == CFA_DEFINE || action == CFA_DEFINE_REGISTER) {
        row->cfa_is_expression = false;
        row->cfa_slot = slot;
    }
    if (action == CFA_DEFINE || action == CFA_DEFINE_OFFSET)
        row->cfa_offset = instruction->operand;
    if (action == CFA_DEFINE_EXPRESSION) {
        row->cfa_is_expression = true;
        row->cfa_expression = instruction->operand;
    }
}

static bool run(const struct machine *machine, struct span instructions)
{
    const struct fde *fde = machine->fde;
    struct position position = {cursor_over(instructions, fde->section.big_endian), fde->start, 0};
    size_t open_states = 0;
    for (struct cfa_instruction next; next_instruction(machine, &position, &next);) {
        if (next.action == CFA_RESTORE_REMEMBERED)
            return false;
        if (next.action != CFA_REMEMBER)
            execute(machine, &next);
        else if (!skip_if_restored(machine, &position) && ++open_states > MOST_OPEN_STATES)
            return false;
    }
    machine->row->arguments_size = position.arguments_size;
    return !position.cursor.failed;
}

bool cfi_row_at(const struct fde *fde, const struct arch *arch, uint64_t address,
                struct cfi_row *row)
{
    /* An operand means nothing while its rule is unstated, so only the kinds are cleared. */
    row->cfa_is_expression = false;
    row->cfa_slot = NO_REGISTER;
    row->cfa_offset = row->cfa_expression = 0;
    memset(row->rules.kinds, RULE_UNSTATED, sizeof row->rules.kinds);
    struct machine machine = {fde, arch, address, row, &row->rules};
    if (!run(&machine, fde->cie.instructions))
        return false;
    const struct cfi_rules initial = row->rules;
    machine.initial = &initial;
    return run(&machine, fde->instructions);
}
