/* Watching the memory of a value. */
#pragma once

#include "debugger/control/debug_registers.h"
#include "debugger/debugger.h"
#include "debugger/position.h"

#define LARGEST_WATCHED (MOST_WATCHES * sizeof(uint64_t))

struct watch {
    struct breakpoint *breakpoint;
    bool is_global;     /* its expression means the same in each run */
    struct range bytes; /* empty while it is in no program */
    struct type *type;
    uint64_t bit_offset;
    uint64_t bit_size;
    unsigned registers;
    uint8_t before[LARGEST_WATCHED];
    uint8_t now[LARGEST_WATCHED];

    /* For one on a stack: the return of its frame. */
    struct hook scope;
    struct waypoint scope_end;

    /* For one on a goroutine's stack: where its g says that the stack ends, and what it said. */
    uint64_t stack_end_at;
    uint64_t stack_end;
};

/* Each stops a program that runs, which wait.c then resumes. */
bool watch_arm(struct clew_debugger *debugger, struct watch *watch, clew_error *error);
void watch_disarm(struct clew_debugger *debugger, struct watch *watch);

/* False if it would mean nothing in another. */
bool watch_leave_program(struct clew_debugger *debugger, struct watch *watch);
void watch_free(struct clew_debugger *debugger, struct watch *watch);

/* For a library that has been unloaded: its addresses may be given to anything else. */
void watches_leave_module(struct clew_debugger *debugger, const clew_loaded_module *module);

/* Finds the globals of an earlier run or load again, and notes what the user may have changed. */
void watches_refresh(struct clew_debugger *debugger);

/* For a thread that has `watch_hits`. */
void watches_fire(struct clew_debugger *debugger, struct traced_thread *thread,
                  struct verdict *verdict);

void watch_describe(struct clew_debugger *debugger, const struct watch *watch, clew_stop *stop);
