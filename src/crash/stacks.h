/* Stacks of our own: small ones to take a signal on, and large ones to make a report on. */
#pragma once

#include <clew/error.h>
#include <signal.h>

#include "base/compiler.h"

/* The demangler may take a megabyte. Pages cost nothing until they are used. */
#define REPORT_STACK_SIZE (2 * MIB)

/* With room for a handler of the program's that did not expect an alternate stack. */
#define SIGNAL_STACK_SIZE (256 * KIB)

/* The lowest byte of a stack that has a guard under it, or NULL. Signal-safe. */
uint8_t *stack_map(size_t size);
void stack_unmap(uint8_t *stack, size_t size);

/* `stack` is of REPORT_STACK_SIZE. Signal-safe. */
void call_on_large_stack(uint8_t *stack, void (*function)(void *context), void *context);

/* A stack of SIGNAL_STACK_SIZE, or NULL. Adopt it or discard it. */
uint8_t *signal_stack_obtain(void);
void signal_stack_discard(uint8_t *stack);

/* Makes it the calling thread's until that ends, unless the thread has one. */
bool signal_stack_adopt(uint8_t *stack, clew_error *error);

static inline void block_all_signals(sigset_t *before)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, before);
}
