/*
 * Getting past a patch without lifting it. The instruction under the trap is copied, with a jump
 * back, into the padding after some module's code, and the thread is sent there. That takes no
 * second stop, and the other threads need not wait, since none can slip through meanwhile.
 */
#pragma once

#include "debugger/control/patches.h"

/* Bytes that can be run and that the program has no use for, up to the end of their page. */
void detours_add_area(struct tracee *tracee, struct range padding);

/* NULL if the instruction cannot be moved, or there is no room for it. */
const struct detour *detour_around(struct tracee *tracee, struct patch *patch);

/* Puts a thread that has stopped in its detour where it would be. True if it has not gone on. */
bool leave_detour(struct traced_thread *thread);

/* Frees all room if any detour has lacked it. No thread may be running. */
void detours_make_room(struct tracee *tracee);

/* As the functions of patches.h. */
void detours_forget(struct tracee *tracee, struct range code);
void detours_undo(const struct tracee *tracee, int memory);
