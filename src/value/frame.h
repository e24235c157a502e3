/* Frames, and the registers that they still have. */
#pragma once

#include "value/spot.h"

#define LARGEST_REGISTER 16

/* A frame that is on the stack. Its inlined calls share it. */
struct activation {
    clew_target *target;
    struct target_thread *thread;
    struct frame state;
    struct spot *spot; /* NULL outside all modules */
    uint64_t bias;
    struct activation *callee;
    size_t depth;
    clew_frame *outer; /* the innermost call of its caller, once that is made */
    bool is_stepped;   /* so that `end` and `described` are set */
    clew_end end;
    clew_stack_frame described;
    bool has_cfa;
    uint64_t cfa;
};

struct clew_frame {
    struct activation *activation;
    size_t index;       /* among the inlined calls, innermost first */
    clew_frame *caller; /* if that is in the same activation, and has been made */
};

/* The innermost call of the next activation, or NULL. */
clew_frame *frame_outer(clew_frame *frame);

/* The next call of the same activation, for a caller who knows that there is one. */
clew_frame *frame_inlined_caller(clew_frame *frame);

/* Of several rows at one address, a debugger shows the statement's. `file` is copied. */
void frame_set_line(clew_frame *frame, const char *file, uint32_t line);

/* After a write, makes clew_thread_frame unwind afresh. The old frames can still be used. */
void frames_forget(clew_target *target);

/* NULL if DWARF does not know it. */
static inline struct call *frame_call(const clew_frame *frame)
{
    const struct spot *spot = frame ? frame->activation->spot : NULL;
    return spot && frame->index < spot->call_count ? &spot->calls[frame->index] : NULL;
}

/* In the target's byte order. */
struct register_bytes {
    uint8_t data[LARGEST_REGISTER];
    size_t size;
};

/* Registers go by DWARF's numbers, and not every CPU has one for its pc. */
bool is_pc(const struct arch *arch, uint64_t number);
bool is_x87(const struct arch *arch, uint64_t number);

/* Without a location that vouches for it, a scratch register is not the frame's. */
bool frame_owns_register(clew_frame *frame, uint64_t number);

clew_value_state frame_get_register(clew_frame *frame, uint64_t number,
                                    struct register_bytes *bytes);
clew_value_state frame_get_word(clew_frame *frame, uint64_t number, uint64_t *word);

/* x87 holds a float or a double as a long double. False if the bytes are right as they are. */
bool narrow_if_x87(clew_target *target, uint64_t number, uint64_t size,
                   struct register_bytes *bytes);

bool frame_set_register(clew_frame *frame, uint64_t number, const struct register_bytes *bytes,
                        clew_error *error);

/* Gives an innermost frame the floating-point registers that its callers may still have. */
void load_preserved_vectors(struct activation *activation);
