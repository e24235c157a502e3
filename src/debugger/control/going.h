/* Sending a stopped thread on: past the patch that it stands at, and with the signal it is owed. */
#pragma once

#include "debugger/control/tracee.h"

/*
 * With `steps` it makes one instruction, and keeps its signal. Either way it may be found in a
 * queue again when this returns, and other threads may have been stopped.
 */
void thread_go(struct tracee *tracee, struct traced_thread *thread, bool steps);

/* Whether the signal that it is owed can be put off for one instruction. */
bool signal_can_wait(struct tracee *tracee, struct traced_thread *thread);

/* Makes the access that a watchpoint has trapped ahead of. NULL if the thread is gone. */
struct traced_thread *thread_pass_watch(struct tracee *tracee, struct traced_thread *thread);
