/*
 * The debugger's state. control/ moves threads and knows nothing of symbols; places/ knows symbols
 * and nothing of processes. The files beside this one join the two: each sets hooks of its own
 * kinds, and wait.c shows each the threads that arrive at them.
 */
#pragma once

#include <clew/debugger.h>
#include <clew/evaluate.h>

#include "debugger/control/patches.h"
#include "debugger/step.h"

enum hook_kind {
    HOOK_BREAKPOINT,
    HOOK_WATCH_SCOPE,
    HOOK_STACK_FREED,
    HOOK_WAYPOINT,
    HOOK_LOADER,
    HOOK_FATAL_PANIC,
    /* Ways out of a call that do not lead to its return address. */
    HOOK_CATCH,
    HOOK_LONG_JUMP,
    HOOK_PANIC,
    HOOK_RECOVERY,
};

#define SIGNAL_COUNT 64

struct clew_debugger {
    struct arena arena;
    clew_options options;
    clew_debugger_callbacks callbacks;
    int owner_tid;
    atomic_bool wants_stop;
    atomic_bool wants_return;
    uint8_t signal_handling[SIGNAL_COUNT + 1]; /* with SIGNAL_IS_CHOSEN, if the caller has */

    struct vector breakpoints; /* of struct breakpoint *, by id */
    int last_id;
    struct breakpoint *spent; /* deleted, but shown by this stop */

    struct tracee tracee;
    bool is_launched;
    bool is_unrelocated; /* it was launched, and has not been resumed */
    bool is_running;
    struct clew_target *target;
    struct target_thread *seen; /* while it runs, the one thread that the target has */
    struct library *libraries;
    struct library *spare_libraries;
    uint64_t sizes_hash; /* of the process, at the last stop */
    struct step step;

    /* The thread of the last stop, and how deep in inlined calls it is shown while at that pc. */
    int focus_tid;
    uint64_t focus_pc;
    uint32_t focus_depth;
};

/* What comes of an event. */
struct verdict {
    clew_stop_reason reason;
    struct breakpoint *breakpoint;
    uint32_t depth; /* of inlined calls, or UINT32_MAX for those that have been entered */
    clew_signal signal;
    char problem[sizeof((clew_expression_error *)0)->message];
};

/* For a program that has just been joined, or has become another. */
bool open_target(struct clew_debugger *debugger, clew_error *error);

/* Forgets all about the program, once the tracee has ended or is about to be let go. */
void close_target(struct clew_debugger *debugger);

/* Lets the target show one stopped thread, while the others run. NULL without memory. */
struct target_thread *look_at(struct clew_debugger *debugger, struct traced_thread *thread);

/* Reads the mappings anew, and forgets the target's threads. */
void look_afresh(struct clew_debugger *debugger, int thread_id);

/* Lets the target show all threads, with `first` first. */
void look_at_all(struct clew_debugger *debugger, struct traced_thread *first,
                 const clew_signal *signal);

/* The frame at that depth of inlined calls, with its statement's line. */
clew_frame *frame_at_depth(struct clew_debugger *debugger, const clew_thread *thread,
                           uint32_t depth);

/* What is known of the module at an address, and its bias; NULL and 0 if there is none. */
struct module_knowledge *knowledge_at(struct clew_debugger *debugger, uint64_t address,
                                      uint64_t *bias);

bool check_stopped(const struct clew_debugger *debugger, clew_error *error);
