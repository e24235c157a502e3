/* One step: by the cached rule, by the tables, or by a guess. */
#include "unwind/guess.h"
#include "unwind/row.h"
#include "unwind/rule_cache.h"

static clew_end apply(const struct rule *rule, struct address_space *space, struct frame *frame,
                      enum guessing guessing)
{
    clew_end end = rule_apply(rule, space, frame);
    if (UNLIKELY(end == CLEW_END_UNKNOWN_REGISTER) && guessing == MAY_SCAN)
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

static NEVER_INLINE clew_end step_by_tables(struct address_space *space, struct frame *frame,
                                            enum guessing guessing)
{
    uint64_t address = lookup_address(frame->pc, frame->pc_is_exact);
    struct unwind_info info;
    enum code_kind kind = space->find_code(space, address, &info);
    struct rule rule = {.core.flags = RULE_SIGNAL_FRAME};
    if (!may_be_trampoline(frame, kind, &info) || !is_sigreturn_at(space, frame->pc)) {
        if (kind != CODE_WITH_FDE)
            return guessing == NEVER_GUESS ? CLEW_END_NO_UNWIND_INFO
                                           : guess_caller(space, frame, kind);
        struct cfi_row row;
        if (!cfi_row_at(&info.fde, space->arch, address - info.bias, &row))
            return CLEW_END_BAD_UNWIND_INFO;
        if (info.fde.cie.is_signal_frame || !rule_from_row(&row, space->arch, &rule))
            return row_apply(&row, &info, space, frame);
    }
    if (kind == CODE_WITH_FDE && pc_is_cacheable(frame->pc)) {
        rule.witness = info.witness;
        rule.core.flags |= info.witness.address ? RULE_HAS_WITNESS : 0;
        rule_cache_put(*space->cache, rule_key(frame->pc, frame->pc_is_exact), &rule);
    }
    return apply(&rule, space, frame, guessing);
}

clew_end frame_step(struct address_space *space, struct frame *frame, enum guessing guessing)
{
    struct rule rule;
    if (pc_is_cacheable(frame->pc) &&
        rule_cache_get(*space->cache, rule_key(frame->pc, frame->pc_is_exact), &rule,
                       sizeof rule) &&
        (!rule.witness.address || space->is_unchanged(space, rule.witness)))
        return apply(&rule, space, frame, guessing);
    return step_by_tables(space, frame, guessing);
}
