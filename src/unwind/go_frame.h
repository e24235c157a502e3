/*
 * Frames of Go code. They go by pclntab and not by CFI, which Go derives from the same numbers, and
 * which is silent on the runtime's assembly: on where stacks end, and where they are switched.
 */
#pragma once

#include "module/go_table.h"
#include "unwind/frame.h"

/* As frame_step, for a frame in `code`. Caches a rule with RULE_IS_GO, if one will do. */
clew_end go_step(struct address_space *space, struct frame *frame, const struct go_code *code);

/* The step from an ordinary frame of that size. */
clew_end go_leave_frame(struct address_space *space, struct frame *frame, uint32_t size);

/* The rest is for go_switch.c. */

enum go_role {
    GO_ORDINARY,
    GO_TOP,
    GO_GOROUTINE_TOP,
    GO_SIGNAL_RETURN,
    GO_INJECTED,   /* a signal handler made it look as if the interrupted code had called it */
    GO_PREEMPTION, /* the same, and it saves all registers */
    GO_ENTRY_FROM_C,
    GO_SWITCH_MARK, /* stands on a goroutine's stack for the switch that left it */

    GO_CLONE,
    GO_SYSTEMSTACK,
    GO_MORESTACK,
    GO_MCALL,
    GO_CALL_TO_C,
    GO_CALLBACK,
    GO_CALL_TO_VDSO,
    GO_OTHER_SWITCH,
};

enum go_role go_role_of(const struct go_code *code);

/* The step from a function that moves the stack pointer: one of the last group of roles. */
clew_end go_leave_switch(struct address_space *space, struct frame *frame,
                         const struct go_code *code, enum go_role role);
