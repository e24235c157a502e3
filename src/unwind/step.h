/* The halves of frame_step, for walks that look at a frame's rule before they apply it. */
#pragma once

#include "unwind/rule_cache.h"

static ALWAYS_INLINE bool frame_cached_rule(struct address_space *space, const struct frame *frame,
                                            struct rule *rule)
{
    return pc_is_cacheable(frame->pc) &&
           rule_cache_get(space->cache, rule_key(frame->pc, frame->pc_is_exact), rule,
                          sizeof *rule) &&
           (LIKELY(!rule->witness.address) || space->is_unchanged(space, rule->witness, frame->pc));
}

/* Gives the rule its witness too. */
void frame_cache_rule(struct address_space *space, const struct frame *frame, struct rule *rule,
                      struct witness witness);

/* All that the tables say of a frame. */
struct frame_description {
    enum code_kind kind;
    bool has_rule; /* else the row holds, if there is an FDE */
    struct rule rule;
    struct unwind_info info;
    struct cfi_row row;
};

/* Caches the rule, if there is one. False if the tables are damaged. */
bool frame_describe(struct address_space *space, const struct frame *frame,
                    struct frame_description *description);
