#include "unwind/rule.h"

static bool is_unchanged(uint8_t kind)
{
    return kind == RULE_UNSTATED || kind == RULE_SAME_VALUE;
}

static bool place_saved_registers(const struct cfi_rules *rules, const struct arch *arch,
                                  struct rule *rule)
{
    for (unsigned slot = 0; slot < MOST_REGISTERS; slot++) {
        if (rules->kinds[slot] != RULE_UNSTATED && !(arch->preserved_mask & slot_bit(slot)))
            return false;
    }
    for (size_t i = 0; i < arch->preserved_count; i++) {
        uint8_t slot = arch->preserved[i];
        if (is_unchanged(rules->kinds[slot]))
            continue;
        int64_t distance = (int64_t)(rules->operands[slot] - rules->operands[RETURN_COLUMN]);
        rule->saved[i] = (int8_t)(distance / arch->address_size);
        if (rules->kinds[slot] != RULE_AT_OFFSET || distance == 0 ||
            (int64_t)rule->saved[i] * arch->address_size != distance)
            return false;
    }
    rule->core.frame_pointer = rule->saved[0];
    return true;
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

    uint64_t cfa_offset = -rules->operands[RETURN_COLUMN];
    int64_t return_offset = (int64_t)(row->cfa_offset - cfa_offset);
    rule->core = (struct rule_core){
        .return_offset = (int32_t)return_offset,
        .cfa_offset = (uint16_t)cfa_offset,
        .flags = row->cfa_slot == arch->frame_pointer ? RULE_FROM_FRAME_POINTER : 0,
    };
    rule->arguments_size = (uint32_t)row->arguments_size;
    return rule->core.return_offset == return_offset && rule->core.cfa_offset == cfa_offset &&
           cfa_offset > 0 && place_saved_registers(rules, arch, rule);
}

static clew_end leave_signal_frame(struct address_space *space, struct frame *frame)
{
    const struct arch *arch = space->arch;
    const struct register_layout *layout = &arch->signal_context;
    uint64_t context = frame_sp(arch, frame) + arch->signal_context_offset;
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
        *base = record + arch->address_size - (uint64_t)(int64_t)rule->core.return_offset;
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
    struct caller caller = {
        .pc_place = places.return_address, .sp = places.cfa, .found_by = CLEW_FOUND_BY_CFI};
    if (!space_read_word(space, places.return_address, &caller.pc))
        return CLEW_END_UNREADABLE_MEMORY;
    end = frame_become(space, frame, caller);
    for (size_t i = 0; !end && i < arch->preserved_count; i++) {
        int64_t distance = (int64_t)rule->saved[i] * arch->address_size;
        if (distance)
            register_set_saved(&frame->registers, arch->preserved[i],
                               places.return_address + (uint64_t)distance);
    }
    return end;
}
