/* One frame of a walk, and the step to its caller. A frame is a plain value that can be copied. */
#pragma once

#include <clew/unwind.h>

#include "module/space.h"

/*
 * A saved register is held as the address where it was saved, and read only if somebody needs it.
 * So a step is cheap, and a bad address for a register that nobody needs does no harm.
 */
struct registers {
    uint64_t known; /* a bit for each slot */
    uint64_t saved; /* of those, the ones whose word is an address */
    uint64_t words[MOST_REGISTERS];
};

struct frame {
    uint64_t pc;
    uint64_t pc_place; /* where the pc was read from, or 0 */
    clew_found_by found_by;
    bool pc_is_exact;      /* the next instruction to run, and not a return address */
    bool sp_is_guessed;    /* a frame record need not be at the top of its frame */
    uint16_t descents;     /* steps so far that did not move up the stack */
    uint64_t go_system_sp; /* where the walk last left C's stack for a goroutine's, or 0 */
    struct registers registers;
};

/* A return address may be past the end of its function, so the call itself is looked up. */
static inline uint64_t lookup_address(uint64_t pc, bool pc_is_exact)
{
    return pc - !pc_is_exact;
}

static inline void register_set(struct registers *registers, unsigned slot, uint64_t value)
{
    registers->known |= slot_bit(slot);
    registers->saved &= ~slot_bit(slot);
    registers->words[slot] = value;
}

static inline void register_set_saved(struct registers *registers, unsigned slot, uint64_t address)
{
    registers->known |= slot_bit(slot);
    registers->saved |= slot_bit(slot);
    registers->words[slot] = address;
}

/* Returns CLEW_END_NONE, or why the value cannot be had. `slot` may be NO_REGISTER. */
static inline clew_end register_get(struct address_space *space, const struct registers *registers,
                                    unsigned slot, uint64_t *value)
{
    if (slot >= MOST_REGISTERS || !(registers->known & slot_bit(slot)))
        return CLEW_END_UNKNOWN_REGISTER;
    *value = registers->words[slot];
    if ((registers->saved & slot_bit(slot)) && !space_read_word(space, *value, value))
        return CLEW_END_UNREADABLE_MEMORY;
    return CLEW_END_NONE;
}

/* Reads every saved register, for a frame that will outlive the places where they are. */
clew_end registers_load(struct address_space *space, struct registers *registers);

/* Every frame that can be stepped from holds its stack pointer by value. */
static inline uint64_t frame_sp(const struct arch *arch, const struct frame *frame)
{
    return frame->registers.words[arch->stack_pointer];
}

/* The innermost frame, from one of the kernel's structures. */
void frame_from_layout(struct frame *frame, const struct arch *arch,
                       const struct register_layout *layout, struct cursor structure);

/* Code may end right at the end of its mapping; the rest of the window is then zeros. */
bool read_code(struct address_space *space, uint64_t address, uint8_t code[CODE_WINDOW]);

enum guessing {
    NEVER_GUESS,
    MAY_GUESS, /* where there are no tables, or they need a frame pointer that is not known */
    MAY_SCAN,  /* and take the time to search any frame that has no tables */
};

/* Makes `frame` its caller, or leaves it alone and says why there is none. */
clew_end frame_step(struct address_space *space, struct frame *frame, enum guessing guessing);

/* For the files of this layer: what a step found, before it is checked and made the frame. */
struct caller {
    uint64_t pc;
    uint64_t pc_place;
    uint64_t sp;
    clew_found_by found_by;
};

/* Signals and coroutines switch stacks, in either direction. More switches than this is a loop. */
#define MOST_DESCENTS 256

/* The registers that calls preserve are the caller's to set, if this returns CLEW_END_NONE. */
static ALWAYS_INLINE clew_end frame_become(const struct address_space *space, struct frame *frame,
                                           struct caller caller)
{
    const struct arch *arch = space->arch;
    bool was_interrupted = caller.found_by == CLEW_FOUND_BY_SIGNAL;
    uint64_t pc = caller.pc & space->address_mask;
    uint64_t sp = frame_sp(arch, frame);
    if (pc == 0 && !was_interrupted)
        return CLEW_END_NULL_RETURN_ADDRESS;
    if (UNLIKELY(caller.sp <= sp)) {
        if ((caller.sp == sp && pc == frame->pc) || frame->descents == MOST_DESCENTS)
            return CLEW_END_NO_PROGRESS;
        frame->descents++;
    }
    frame->pc = pc;
    frame->pc_place = caller.pc_place;
    frame->found_by = caller.found_by;
    frame->pc_is_exact = was_interrupted;
    frame->sp_is_guessed = false;
    frame->registers.known &= arch->preserved_mask;
    register_set(&frame->registers, arch->stack_pointer, caller.sp);
    return CLEW_END_NONE;
}
