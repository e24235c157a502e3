/*
 * x86 steps by a flag that the program can see. A pushf that is stepped saves it, and after a popf
 * the kernel takes it for the program's own. Either way the program would go on to trap after every
 * instruction, and die of that once it is let go.
 */
#pragma once

#include "debugger/control/tracee.h"

/* The first is for a thread that is about to be stepped, and the second for its next stop. */
void note_trap_flag(struct traced_thread *thread);
void hide_trap_flag(struct tracee *tracee, struct traced_thread *thread);
