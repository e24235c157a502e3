/*
 * A step may have a whole loop to get through. Once it has been round a few times, hooks go on
 * every way out of the instructions that it has met, and it runs freely among them.
 */
#pragma once

#include "debugger/control/patches.h"

#define LONGEST_LOOP 256

struct loop {
    struct met_instruction {
        uint64_t pc;
        struct instruction instruction;
    } met[LONGEST_LOOP];
    size_t met_count;
    size_t repeats; /* instructions in a row that had been met before */

    struct hook exits[2 * LONGEST_LOOP];
    size_t exit_count;
};

/* Notes an instruction that is about to be made. True when it is time to fence the loop in. */
bool loop_meet(struct loop *loop, uint64_t pc, struct instruction instruction);

/* A return needs no hook but the caller's own. False, with none set, if one cannot be. */
bool loop_fence(struct loop *loop, struct tracee *tracee, bool stops_at_calls, unsigned hook_kind);
void loop_unfence(struct loop *loop, struct tracee *tracee);

bool loop_has_exit_at(const struct loop *loop, uint64_t pc);
