/* The user's breakpoints and watchpoints. They outlast the programs that they are set in. */
#pragma once

#include "debugger/debugger.h"
#include "debugger/trigger.h"

struct site_hook {
    struct hook hook;
    struct breakpoint *breakpoint;
    uint32_t inline_depth;
};

struct breakpoint {
    clew_breakpoint public;
    struct arena arena;
    struct trigger trigger;
    bool is_spent; /* it goes at this stop */
    struct breakpoint *next_spent;

    struct arena sites_arena;
    struct vector sites; /* of clew_site */
    struct vector hooks; /* of struct site_hook *, one for each site */

    struct watch *watch; /* NULL unless it is a watchpoint */
};

/* It has no id until it is added. NULL on failure. */
struct breakpoint *breakpoint_new(const clew_trigger *trigger, clew_error *error);
const clew_breakpoint *breakpoint_add(struct clew_debugger *debugger, struct breakpoint *breakpoint,
                                      clew_error *error);
void breakpoint_free(struct clew_debugger *debugger, struct breakpoint *breakpoint);

/* NULL past the last. */
struct breakpoint *breakpoint_at(const struct clew_debugger *debugger, size_t index);

void breakpoints_reset_counts(struct clew_debugger *debugger);
void breakpoints_enter_module(struct clew_debugger *debugger, const clew_loaded_module *module);
void breakpoints_leave_code(struct clew_debugger *debugger, struct range code);
void breakpoints_leave_program(struct clew_debugger *debugger);

/* Takes those that are spent off the list. They are freed when the program resumes. */
void breakpoints_retire_spent(struct clew_debugger *debugger);
void breakpoints_free_spent(struct clew_debugger *debugger);
void breakpoints_free(struct clew_debugger *debugger);
