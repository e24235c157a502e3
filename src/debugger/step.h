/*
 * A step under way. Its runner goes one instruction at a time, but runs freely to a waypoint
 * through each call that is not to be entered. After each of those, step_judge.c decides.
 */
#pragma once

#include <clew/debugger.h>

#include "debugger/loop.h"
#include "debugger/places/statements.h"
#include "debugger/position.h"
#include "debugger/range_bodies.h"

enum step_phase {
    PHASE_NONE,
    PHASE_LINE,
    PHASE_STUBS,    /* a call has been made, and has yet to reach its function */
    PHASE_PROLOGUE, /* of a function that is being entered */
    PHASE_ARRIVAL,  /* it ends wherever the next instruction or the waypoint leads */
    PHASE_DONE,
};

/* A call, or an inlined one in it. */
struct step_frame {
    uint64_t height; /* of its return */
    clew_die function;
    clew_die call;
};

struct step {
    enum step_phase phase;
    clew_step kind;
    struct runner runner;
    uint32_t depth; /* of inlined calls, once it is done */
    struct step_frame start;
    bool began_in_runtime; /* Go's or the loader's, which are otherwise stepped over */
    bool has_result;

    struct step_frame frame;
    struct source_line line;
    struct range range; /* in which there is nothing to decide */

    struct instruction instruction; /* being made */
    struct waypoint after_instruction;
    struct waypoint after_call; /* in PHASE_STUBS */

    struct waypoint waypoint;
    struct hook waypoint_hook;
    struct loop loop;
    struct range_bodies bodies;
    bool watches_exits;
    uint64_t jump_height; /* while it goes through longjmp: where it was at the start */

    /* Where a signal interrupted it. The handler runs freely. */
    struct waypoint interrupted;
    struct hook interrupted_hook;
    uint64_t paused_jump_height;
};

struct verdict;

/* Works out the step from the target's present stop. */
bool step_plan(struct clew_debugger *debugger, const clew_thread *thread, clew_frame *frame,
               clew_step kind, clew_error *error);
void step_end(struct clew_debugger *debugger);

/* For a thread that is about to go on: whether by one instruction. */
bool step_wants_instruction(struct clew_debugger *debugger, struct traced_thread *thread);

/* Whether the thread is only back from a signal's handler, and has not arrived anywhere new. */
bool step_takes_return(struct clew_debugger *debugger, struct traced_thread *thread);

/* For any thread that has made an instruction or met a patch. It may make the phase PHASE_DONE. */
void step_take_arrival(struct clew_debugger *debugger, struct traced_thread *thread,
                       bool has_stepped);

/* Says what has changed since the start, once the target shows the stop. */
void step_describe(struct clew_debugger *debugger, clew_stop *stop);

/* For the two files. */
void step_wait_for(struct clew_debugger *debugger, struct waypoint waypoint);
void step_judge(struct clew_debugger *debugger, struct traced_thread *thread, bool has_called);
bool is_in_runtime(struct clew_debugger *debugger, uint64_t pc);
