/* Making sense of a status that waitpid has given for a thread. */
#pragma once

#include "debugger/control/tracee.h"

/* The thread ends up in a queue, unless it is running again or is no longer ours. */
void take_stop(struct tracee *tracee, struct traced_thread *thread, int status);

void take_end(struct tracee *tracee, struct traced_thread *thread, int status);
