/*
 * Running work that may fault, hang or grow without bound, and getting control back. The work is
 * abandoned where it stands, so nothing that it was changing may be used again.
 */
#pragma once

#include <signal.h>

#include "base/compiler.h"

#define CRASH_SIGNALS SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS

/* Maps the guard's stacks ahead of need, when the process may have no memory left. */
bool guard_prepare(void);

/*
 * Calls `session` on a large stack with all signals blocked, for one thread at a time. False if
 * there is no memory for the stack, or the thread is in a session already.
 */
bool guard_session(void (*session)(void *context), void *context);

struct limits {
    uint64_t deadline; /* as milliseconds_now tells it */
    uint64_t memory;   /* as guard_memory_in_use tells it; 0 for any amount */
};

enum outcome {
    WORK_DONE,
    WORK_FAULTED,
    WORK_OVER_LIMIT,
};

/* Only within a session. */
enum outcome guard_run(void (*work)(void *context), void *context, struct limits limits);

/* The process's resident bytes that no file backs; 0 if that is not known. */
uint64_t guard_memory_in_use(void);

/* Sends the signal to the calling thread again, with its details if the kernel lets us. */
void signal_send_again(int number, const siginfo_t *info);
