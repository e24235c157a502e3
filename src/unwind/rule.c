#include "unwind/rule.h"

static bool place_saved_registers(const struct cfi_rules *rules, const struct arch *arch,
                                  struct rule *rule)
{
    size_t count = 0;
    for (unsigned slot = 0; slot < arch->first_run_count + arch->second_run_count; slot++) {
        if (rules->kinds[slot] == RULE_UNSTATED)
            continue;
        if (!(arch->preserved_mask & slot_bit(slot)))
            return false;
        if (rules->kinds[slot] == RULE_SAME_VALUE)
            continue;
        int64_t distance = (int64_t)(rules->operands[slot] - rules->operands[RETURN_COLUMN]);
        int8_t words = (int8_t)(distance / arch->address_size);
        if (rules->kinds[slot] != RULE_AT_OFFSET || distance == 0 ||
            (int64_t)words * arch->address_size != distance)
            return false;
        rule->saved_slots |= slot_bit(slot);
        rule->saved[count++] = words;
        if (slot == arch->frame_pointer)
            rule->core.frame_pointer = words;
    }
    return true;
}

static bool is_block(struct rule_core core, size_t word)
{
    struct frame_places places = rule_places(core, 0, word);
    struct range block = {0, places.cfa};
    return range_covers(block, places.return_address, word) &&
           range_covers(block, places.frame_pointer, word);
}

bool rule_from_row(const struct cfi_row *row, const struct arch *arch, struct rule *rule)
{
    *rule = (struct rule){0};
    const struct cfi_rules *rules = &row->rules;
    if (rules->kinds[RETURN_COLUMN] == RULE_UNDEFINED) {
        rule->core.flags = RULE_OUTERMOST;
        return true;
    }
    if (row->cfa_is_expression || rules->kinds[RETURN_COLUMN] != RULE_AT_OFFSET ||
        (row->cfa_slot != arch->stack_pointer && row->cfa_slot != arch->frame_pointer))
        return false;

    uint64_t return_distance = -rules->operands[RETURN_COLUMN];
    if (row->cfa_offset > UINT32_MAX || return_distance - 1 >= UINT16_MAX)
        return false;
    rule->core = (struct rule_core){
        .cfa_offset = (uint32_t)row->cfa_offset,
        .return_distance = (uint16_t)return_distance,
        .flags = row->cfa_slot == arch->frame_pointer ? RULE_FROM_FRAME_POINTER : 0,
    };
    rule->arguments_size = (uint32_t)row->arguments_size;
    if (!place_saved_registers(rules, arch, rule))
        return false;
    rule->core.flags |= is_block(rule->core, arch->address_size) ? RULE_IS_BLOCK : 0;
    return true;
}

static int64_t signal_context_offset(struct address_space *space, uint64_t trampoline)
{
    const struct arch *arch = space->arch;
    uint8_t code[CODE_WINDOW];
    return arch->signal_context_offset_for && read_code(space, trampoline, code)
               ? arch->signal_context_offset_for(code)
               : arch->signal_context_offset;
}

static NEVER_INLINE clew_end leave_signal_frame(struct address_space *space, struct frame *frame)
{
    const struct arch *arch = space->arch;
    const struct register_layout *layout = &arch->signal_context;
    uint64_t context = frame_sp(arch, frame) + (uint64_t)signal_context_offset(space, frame->pc);
    uint64_t word = arch->address_size;
    struct caller caller = {.pc_place = context + word * layout->pc,
                            .found_by = CLEW_FOUND_BY_SIGNAL};
    if (!space_read_word(space, caller.pc_place, &caller.pc) ||
        !space_read_word(space, context + word * layout->words[arch->stack_pointer], &caller.sp))
        return CLEW_END_UNREADABLE_MEMORY;
    clew_end end = frame_become(space, frame, caller);
    for (unsigned slot = 0; !end && slot < layout->slot_count; slot++) {
        if (slot != arch->stack_pointer)
            register_set_saved(&frame->registers, slot, context + word * layout->words[slot]);
    }
    return end;
}

static clew_end find_base(const struct rule *rule, struct address_space *space,
                          const struct frame *frame, uint64_t *base)
{
    const struct arch *arch = space->arch;
    *base = frame_sp(arch, frame);
    if (rule->core.flags & RULE_FROM_FRAME_POINTER)
        return register_get(space, &frame->registers, arch->frame_pointer, base);
    /* If this frame has a record too, the frame pointer tells where the stack pointer must be. */
    uint64_t record;
    if (UNLIKELY(frame->sp_is_guessed) && rule->core.frame_pointer == -1 &&
        !register_get(space, &frame->registers, arch->frame_pointer, &record))
        *base = rule_base_for(rule->core, record + arch->address_size);
    return CLEW_END_NONE;
}

clew_end rule_apply(const struct rule *rule, struct address_space *space, struct frame *frame)
{
    if (UNLIKELY(rule->core.flags & (RULE_OUTERMOST | RULE_SIGNAL_FRAME)))
        return rule->core.flags & RULE_OUTERMOST ? CLEW_END_OUTERMOST
                                                 : leave_signal_frame(space, frame);
    const struct arch *arch = space->arch;
    uint64_t base;
    clew_end end = find_base(rule, space, frame, &base);
    if (end)
        return end;
    struct frame_places places = rule_places(rule->core, base, arch->address_size);
    uint64_t pc;
    if (!space_read_word(space, places.return_address, &pc))
        return CLEW_END_UNREADABLE_MEMORY;
    end = frame_become(space, frame,
                       (struct caller){pc, places.return_address, places.cfa, CLEW_FOUND_BY_CFI});
    if (end)
        return end;
    struct registers *registers = &frame->registers;
    registers->known |= rule->saved_slots;
    registers->saved |= rule->saved_slots;
    const int8_t *saved = rule->saved;
    for (uint64_t left = rule->saved_slots; left; left &= left - 1)
        registers->words[__builtin_ctzll(left)] =
            places.return_address + (uint64_t)(int64_t)*saved++ * arch->address_size;
    return CLEW_END_NONE;
}
