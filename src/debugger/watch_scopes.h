/* A watched local moves with its stack, and ends with its frame. */
#pragma once

#include "debugger/watchpoints.h"

/* Nothing is done unless its bytes are on the stack that `frame` is part of. */
void watch_set_scope(struct clew_debugger *debugger, struct watch *watch, clew_frame *frame);

/* For hooks of the kinds HOOK_STACK_FREED and HOOK_WATCH_SCOPE. */
void watches_follow_stacks(struct clew_debugger *debugger);
void watch_check_scope(struct clew_debugger *debugger, struct hook *hook,
                       struct traced_thread *thread, struct verdict *verdict);

/* The frame that holds it, which its condition is about, whoever touches it. NULL if none does. */
clew_frame *frame_of_scope(struct clew_debugger *debugger, const struct watch *watch,
                           struct traced_thread *thread);

/* An exception, a panic or a jump ends a frame with no return, and another comes in its place. */
bool has_lost_frame(struct clew_debugger *debugger, const struct watch *watch, clew_frame *holder);
void end_scope(struct watch *watch, struct verdict *verdict);
