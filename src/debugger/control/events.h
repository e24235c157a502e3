/* Waiting for the kernel to tell what has happened to the threads. */
#pragma once

#include <sys/ptrace.h>

#include "debugger/control/tracee.h"

#define TRACE_OPTIONS                                                                      \
    (PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | \
     PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD)

/* Takes in one thread's news, or sleeps for a while that SIGCHLD cuts short. */
void tracee_listen(struct tracee *tracee, uint64_t most_milliseconds);

/* Returns when no thread runs. */
void tracee_stop_all(struct tracee *tracee);

/* Returns when that thread has stopped, or with NULL when it is gone. */
struct traced_thread *tracee_await_thread(struct tracee *tracee, int id);

/* Between these the calling thread blocks SIGCHLD, as the functions above need. */
sigset_t listening_begin(void);
void listening_end(struct tracee *tracee, const sigset_t *mask);
