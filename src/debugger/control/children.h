/* New threads are followed. New processes are let go, with none of our patches. */
#pragma once

#include "debugger/control/tracee.h"

/* For a thread that has stopped at PTRACE_EVENT_CLONE, _FORK or _VFORK. */
enum event take_child(struct tracee *tracee, struct traced_thread *parent, int kind);

/*
 * For EVENT_VFORK. The child runs in its parent's memory, so until it calls execve the patches are
 * lifted, and the other threads wait. The parent ends up in a queue.
 */
void run_vfork(struct tracee *tracee, struct traced_thread *parent);

/* Lets go of a child that has not run yet. */
void release_child(int child);
