/*
 * Nearly every frame is one block of stack, addressed from the stack or frame pointer, with the
 * return address and some registers saved in it. A rule says that much, and is worth caching.
 * Deriving one from CFI is separate from applying it.
 */
#pragma once

#include "dwarf/cfi_row.h"
#include "unwind/frame.h"

enum rule_flags {
    RULE_IS_BLOCK = 1 << 0, /* its return address and frame pointer lie between base and CFA */
    RULE_FROM_FRAME_POINTER = 1 << 1,
    RULE_OUTERMOST = 1 << 2,
    RULE_SIGNAL_FRAME = 1 << 3,
    RULE_HAS_WITNESS = 1 << 4,
    RULE_HAS_PERSONALITY = 1 << 5,
    RULE_IS_GO = 1 << 7, /* for go_apply; cfa_offset is the frame's size, and nothing else is set */
};

/* All that a walk for pcs alone needs, in one word. */
struct rule_core {
    uint32_t cfa_offset;      /* from the base register up to the CFA */
    uint16_t return_distance; /* from there down to the saved return address */
    uint8_t flags;
    int8_t frame_pointer; /* from the return address to the saved frame pointer, in words, or 0 */
};

struct rule {
    struct rule_core core;
    struct witness witness;
    uint64_t saved_slots;
    int8_t saved[MOST_PRESERVED]; /* as `frame_pointer`, for each bit of `saved_slots` */
    uint32_t arguments_size;
};

struct frame_places {
    uint64_t return_address;
    uint64_t frame_pointer; /* the same place as `return_address` if it is not saved */
    uint64_t cfa;
};

static ALWAYS_INLINE struct frame_places rule_places(struct rule_core core, uint64_t base,
                                                     size_t word)
{
    uint64_t cfa = base + core.cfa_offset;
    uint64_t return_address = cfa - core.return_distance;
    return (struct frame_places){
        .return_address = return_address,
        .frame_pointer = return_address + (uint64_t)(int64_t)core.frame_pointer * word,
        .cfa = cfa,
    };
}

/* The base register's value, if the return address is saved at that place. */
static inline uint64_t rule_base_for(struct rule_core core, uint64_t return_address)
{
    return return_address + core.return_distance - core.cfa_offset;
}

/* False if the row says more than a rule can. */
bool rule_from_row(const struct cfi_row *row, const struct arch *arch, struct rule *rule);

clew_end rule_apply(const struct rule *rule, struct address_space *space, struct frame *frame);
