/* What comes of a hit: its condition, its count, and its message. */
#pragma once

#include "debugger/debugger.h"

struct trigger {
    struct arena arena;
    clew_formula *condition;
    struct vector message; /* of struct message_part */
};

/* Parses and copies it. On failure the breakpoint keeps the trigger that it had. */
bool trigger_set(struct breakpoint *breakpoint, const clew_trigger *wanted, clew_error *error);
void trigger_free(struct trigger *trigger);

/*
 * Counts a hit, and says whether it is to stop the program. `frame` is where names are looked up;
 * NULL stands for the thread's own at that depth of inlined calls.
 */
bool trigger_fire(struct clew_debugger *debugger, struct breakpoint *breakpoint,
                  struct traced_thread *thread, clew_frame *frame, uint32_t depth,
                  struct verdict *verdict);
