/* Our own process as an address space. One of these lasts for one walk, on the walker's stack. */
#pragma once

#include "unwind/rule_cache.h"

struct self_space {
    struct address_space space;
    struct range probed;       /* the run of pages last probed, on this walk */
    struct witness checked[2]; /* the last that were found unchanged, on this walk */
};

/* Shared by all threads. */
extern struct rule_cache self_rules;

/* `sp` is on the stack that is to be walked. */
void self_space_init(struct self_space *self, uint64_t sp);

/* With a range that is taken to be readable. If it is empty, the stack is proved on first need. */
void self_space_init_over(struct self_space *self, uint64_t stack_start, uint64_t stack_end);

/* The frame of the function that this is written in, as it is here. */
static ALWAYS_INLINE void self_capture(struct frame *frame)
{
    frame->pc = host_capture_registers(frame->registers.words);
    frame->pc_place = 0;
    frame->found_by = CLEW_FOUND_BY_REGISTERS;
    frame->pc_is_exact = frame->sp_is_guessed = false;
    frame->descents = 0;
    frame->registers.known = HOST_ARCH->preserved_mask | slot_bit(HOST_ARCH->stack_pointer);
    frame->registers.saved = 0;
}

/* The frame that a ucontext_t holds, with an exact pc. */
static inline void self_frame_of_context(struct frame *frame, const void *ucontext)
{
    const struct register_layout *layout = &HOST_ARCH->signal_context;
    struct span bytes = {ucontext, layout->word_count * sizeof(uint64_t)};
    frame_from_layout(frame, HOST_ARCH, layout, cursor_over(bytes, HOST_IS_BIG_ENDIAN));
}

bool self_is_unchanged(struct address_space *space, struct witness witness, uint64_t pc);

/* For memory that unwind tables point to. An image's needs no system call. */
bool self_data_is_readable(uint64_t address, size_t size);
