/* One step: by the cached rule, by the tables, or by a guess. */
#include "unwind/step.h"

#include "unwind/go_frame.h"
#include "unwind/guess.h"
#include "unwind/row.h"

static clew_end apply(const struct rule *rule, struct address_space *space, struct frame *frame,
                      enum guessing guessing)
{
    if (UNLIKELY(rule->core.flags & RULE_IS_GO))
        return go_leave_frame(space, frame, rule->core.cfa_offset);
    clew_end end = rule_apply(rule, space, frame);
    if (UNLIKELY(end == CLEW_END_UNKNOWN_REGISTER) && guessing != NEVER_GUESS)
        return guess_by_scanning(space, frame, rule);
    return end;
}

/*
 * A trampoline may have no FDE, an FDE that gives only some registers, or one made up by an
 * assembler script. Its first byte is no call's return address, so the FDE before it may be found.
 */
static bool may_be_trampoline(const struct frame *frame, enum code_kind kind,
                              const struct unwind_info *info)
{
    return kind != CODE_WITH_FDE || info->fde.cie.is_signal_frame ||
           info->fde.section.is_debug_frame || info->fde.end + info->bias == frame->pc;
}

/* The flags of its rule, or 0 if the code at the pc is no trampoline. */
static uint8_t recognize_trampoline(struct address_space *space, uint64_t pc)
{
    if (is_sigreturn_at(space, pc))
        return RULE_SIGNAL_FRAME;
    return is_fiber_start_at(space, pc) ? RULE_OUTERMOST : 0;
}

void frame_cache_rule(struct address_space *space, const struct frame *frame, struct rule *rule,
                      struct witness witness)
{
    if (!pc_is_cacheable(frame->pc))
        return;
    rule->witness = witness;
    rule->core.flags |= witness.address ? RULE_HAS_WITNESS : 0;
    rule_cache_put(space->cache, rule_key(frame->pc, frame->pc_is_exact), rule);
}

bool frame_describe(struct address_space *space, const struct frame *frame,
                    struct frame_description *description)
{
    uint64_t address = lookup_address(frame->pc, frame->pc_is_exact);
    struct unwind_info *info = &description->info;
    struct rule *rule = &description->rule;
    enum code_kind kind = description->kind = space->find_code(space, address, info);
    uint8_t flags =
        may_be_trampoline(frame, kind, info) ? recognize_trampoline(space, frame->pc) : 0;
    *rule = (struct rule){.core.flags = flags};
    description->has_rule = flags != 0;
    if (kind != CODE_WITH_FDE)
        return true;
    if (!description->has_rule) {
        if (!cfi_row_at(&info->fde, space->arch, address - info->bias, &description->row))
            return false;
        description->has_rule =
            !info->fde.cie.is_signal_frame && rule_from_row(&description->row, space->arch, rule);
        rule->core.flags |= info->fde.cie.personality ? RULE_HAS_PERSONALITY : 0;
    }
    if (description->has_rule)
        frame_cache_rule(space, frame, rule, info->witness);
    return true;
}

static NEVER_INLINE clew_end step_by_tables(struct address_space *space, struct frame *frame,
                                            enum guessing guessing)
{
    struct go_code code;
    if (space->find_go_code &&
        space->find_go_code(space, lookup_address(frame->pc, frame->pc_is_exact), &code))
        return go_step(space, frame, &code);
    struct frame_description description;
    if (!frame_describe(space, frame, &description))
        return CLEW_END_BAD_UNWIND_INFO;
    if (description.has_rule)
        return apply(&description.rule, space, frame, guessing);
    if (description.kind == CODE_WITH_FDE)
        return row_apply(&description.row, &description.info, space, frame);
    return guessing == NEVER_GUESS ? CLEW_END_NO_UNWIND_INFO
                                   : guess_caller(space, frame, description.kind, guessing);
}

clew_end frame_step(struct address_space *space, struct frame *frame, enum guessing guessing)
{
    struct rule rule;
    return frame_cached_rule(space, frame, &rule) ? apply(&rule, space, frame, guessing)
                                                  : step_by_tables(space, frame, guessing);
}
