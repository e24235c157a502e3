/* New threads are followed. New processes are let go, with none of our patches. */
#pragma once

#include "debugger/control/tracee.h"

/* For a thread that has stopped at PTRACE_EVENT_CLONE, _FORK or _VFORK, and has that child. */
enum event take_child(struct tracee *tracee, struct traced_thread *parent, int child, int kind);

/* For a thread at PTRACE_EVENT_EXIT: it may have been killed before it could tell of its child. */
void release_orphans(struct tracee *tracee, struct traced_thread *parent);

/*
 * For EVENT_VFORK. The child runs in its parent's memory, as the tracee's `borrower`. Meanwhile the
 * patches are lifted, and every thread is stopped and must stay so.
 */
void lend_memory(struct tracee *tracee, struct traced_thread *parent);

/* Puts the patches back if the borrower has called execve or ended. False if it has not. */
bool reclaim_memory(struct tracee *tracee);
