/* Getting hold of a process, and being rid of it. Each begins or ends the tracee. */
#pragma once

#include <clew/debugger.h>

#include "debugger/control/tracee.h"

/* They leave every thread stopped. `mask` is the set of signals that a new program has blocked. */
bool tracee_launch(struct tracee *tracee, const clew_launch *launch, const sigset_t *mask,
                   clew_error *error);
bool tracee_attach(struct tracee *tracee, int pid, clew_error *error);

bool tracee_is_of_our_cpu(struct tracee *tracee, clew_error *error);

void tracee_detach(struct tracee *tracee);
void tracee_kill(struct tracee *tracee);
