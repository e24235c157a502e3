/*
 * The steps that the last walk of a stack took. Finding a caller is a chain of loads, from return
 * address to rule to return address, but consecutive stacks share most of their outer frames. That
 * a step still holds takes two loads which wait for nothing; and a walk that comes to a frame of
 * the trail, with all steps beyond it intact, can copy the rest.
 */
#pragma once

#include "target/self/space.h"

#define TRAIL_STEPS 256
#define TRAIL_GUARDS 16
#define NEAR_RULES 512

/* The frame that a step came to, and the two words of the stack that led there. */
struct step {
    uint64_t pc;
    uint64_t pc_place;
    uint64_t fp;
    uint64_t fp_place; /* the same as `pc_place` in a fresh step that restored none */
    uint64_t sp;
    uint64_t witnessed_pc; /* the pc that it came from, if that code can go away; else 0 */
};

/* The steps from `first` up to the next guard's may rest on this witness. */
struct guard {
    struct witness witness;
    size_t first;
};

/* A copy from the shared cache, which is spread over more pages than the TLB keeps. */
struct near_rule {
    uint64_t pc;
    struct rule_core core;
};

struct trail {
    struct near_rule near_rules[NEAR_RULES]; /* only of code that never goes away */
    struct step fresh[TRAIL_STEPS]; /* this walk's, from the end down, so as to be near the rest */
    _Alignas(64) atomic_bool is_taken;
    struct range stack;
    size_t count;
    size_t guard_count;
    struct step steps[TRAIL_STEPS]; /* outermost first */
    struct guard guards[TRAIL_GUARDS];
};

/* The trail for a readable stack, cut back to what is intact. NULL if another walk has it. */
struct trail *trail_take(uint64_t stack_start, uint64_t stack_end, uint64_t address_mask);

static inline void trail_give_back(struct trail *trail)
{
    atomic_store_explicit(&trail->is_taken, false, memory_order_release);
}

static inline struct near_rule *trail_near_rule(struct trail *trail, uint64_t pc)
{
    return &trail->near_rules[(pc >> HOST_INSTRUCTION_SHIFT) % NEAR_RULES];
}

static inline struct step *trail_first_fresh(struct trail *trail)
{
    return &trail->fresh[TRAIL_STEPS - 1];
}

/* Whether the code that the trail's steps went through is all still there. */
bool trail_guards_hold(struct trail *trail, struct address_space *space);

/* Adds the first so many fresh steps, of which the last came to where the trail ends. */
void trail_extend(struct trail *trail, size_t fresh_count, struct address_space *space);
