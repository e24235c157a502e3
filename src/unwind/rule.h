/*
 * Nearly every frame is one block of stack, addressed from the stack or frame pointer, with the
 * return address and some registers saved in it. A rule says that much, and is worth caching.
 * Deriving one from CFI is separate from applying it.
 */
#pragma once

#include "dwarf/cfi_row.h"
#include "unwind/frame.h"

enum rule_flags {
    RULE_FROM_FRAME_POINTER = 1 << 0,
    RULE_OUTERMOST = 1 << 1,
    RULE_SIGNAL_FRAME = 1 << 2,
    RULE_HAS_WITNESS = 1 << 3,
};

/* All that a walk for pcs alone needs, in one word. */
struct rule_core {
    int32_t return_offset; /* from the base register to the saved return address */
    uint16_t cfa_offset;   /* from there to the CFA */
    int8_t frame_pointer;  /* from there to the saved frame pointer, in words; 0 if not saved */
    uint8_t flags;
};

struct rule {
    struct rule_core core;
    int8_t saved[MOST_PRESERVED]; /* as `frame_pointer`, for each of the arch's `preserved` */
    uint32_t arguments_size;
    struct witness witness;
};

struct frame_places {
    uint64_t return_address;
    uint64_t frame_pointer; /* the same place as `return_address` if it is not saved */
    uint64_t cfa;
};

static ALWAYS_INLINE struct frame_places rule_places(struct rule_core core, uint64_t base,
                                                     size_t word)
{
    uint64_t return_address = base + (uint64_t)(int64_t)core.return_offset;
    return (struct frame_places){
        .return_address = return_address,
        .frame_pointer = return_address + (uint64_t)(int64_t)core.frame_pointer * word,
        .cfa = return_address + core.cfa_offset,
    };
}

/* False if the row says more than a rule can. */
bool rule_from_row(const struct cfi_row *row, const struct arch *arch, struct rule *rule);

clew_end rule_apply(const struct rule *rule, struct address_space *space, struct frame *frame);
