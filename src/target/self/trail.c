#include "target/self/trail.h"

#define TRAIL_BITS 8

static struct trail trails[1 << TRAIL_BITS];

HOT struct trail *trail_take(uint64_t stack_start, uint64_t stack_end, uint64_t address_mask)
{
    struct trail *trail = &trails[hash_word(0, stack_end) >> (64 - TRAIL_BITS)];
    if (atomic_exchange_explicit(&trail->is_taken, true, memory_order_acquire))
        return NULL;
    /* What was readable on another stack, or on a larger one in this place, need not be now. */
    if (trail->stack.end != stack_end || trail->stack.start < stack_start)
        trail->count = 0;
    trail->stack = (struct range){stack_start, stack_end};

    const uint64_t mask = HOST_SIGNS_RETURN_ADDRESSES ? address_mask : UINT64_MAX;
    const struct step *step = trail->steps;
    const struct step *end = step + trail->count;
    while (step < end && !(((read_in_place(step->pc_place) & mask) ^ step->pc) |
                           (read_in_place(step->fp_place) ^ step->fp)))
        step++;
    trail->count = (size_t)(step - trail->steps);
    return trail;
}

static void drop_idle_guards(struct trail *trail)
{
    while (trail->guard_count && trail->guards[trail->guard_count - 1].first >= trail->count)
        trail->guard_count--;
}

/* From the inside out: only the steps already vouched for show that a pc is really on the stack. */
bool trail_guards_hold(struct trail *trail, struct address_space *space)
{
    drop_idle_guards(trail);
    for (size_t i = trail->guard_count; i--;) {
        const struct guard *guard = &trail->guards[i];
        if (!self_is_unchanged(space, guard->witness, trail->steps[guard->first].witnessed_pc))
            return false;
    }
    return true;
}

static NEVER_INLINE bool guard_step(struct trail *trail, size_t index, struct address_space *space)
{
    uint64_t pc = trail->steps[index].witnessed_pc;
    struct rule rule;
    if (!rule_cache_get(&self_rules, pc, &rule, sizeof rule) || !rule.witness.address ||
        !self_is_unchanged(space, rule.witness, pc))
        return false;
    size_t count = trail->guard_count;
    if (count && witnesses_agree(trail->guards[count - 1].witness, rule.witness))
        return true;
    if (count < TRAIL_GUARDS)
        trail->guards[trail->guard_count++] = (struct guard){rule.witness, index};
    return count < TRAIL_GUARDS;
}

HOT void trail_extend(struct trail *trail, size_t fresh_count, struct address_space *space)
{
    drop_idle_guards(trail);
    const struct step *fresh = trail->fresh + TRAIL_STEPS - fresh_count;
    size_t count = trail->count;
    for (size_t end = min_u64(count + fresh_count, TRAIL_STEPS); count < end; count++, fresh++) {
        struct step *step = &trail->steps[count];
        step->pc = fresh->pc;
        step->pc_place = fresh->pc_place;
        step->fp = fresh->fp;
        /* A check that cannot fail is quicker than a branch around it. */
        step->fp_place =
            fresh->fp_place == fresh->pc_place ? (uintptr_t)&step->fp : fresh->fp_place;
        step->sp = fresh->sp;
        step->witnessed_pc = fresh->witnessed_pc;
        if (UNLIKELY(step->witnessed_pc) && !guard_step(trail, count, space))
            break;
    }
    trail->count = count;
}
