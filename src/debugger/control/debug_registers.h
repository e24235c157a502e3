/* The CPU's watchpoints. Every thread has a copy of the process's `watches`. */
#pragma once

#include "debugger/control/tracee.h"

/* x86-64 traps after the access, and AArch64 before it. */
#define WATCH_TRAPS_FIRST (!HOST_IS_X86_64)

/* Gives a stopped thread the process's watches. False if the kernel refuses. */
bool debug_registers_store(const struct tracee *tracee, const struct traced_thread *thread);
void debug_registers_clear(const struct traced_thread *thread);

/* A bit for each watch that has caused this SIGTRAP. */
unsigned debug_registers_hits(const struct tracee *tracee, const struct traced_thread *thread,
                              const siginfo_t *info);

bool tracee_has_watches(const struct tracee *tracee);

/*
 * Takes as many registers as the bytes need, and returns a bit for each; 0 if there are too few.
 * No thread may be running.
 */
unsigned tracee_watch(struct tracee *tracee, struct range bytes, bool sees_reads);
void tracee_unwatch(struct tracee *tracee, unsigned registers);
