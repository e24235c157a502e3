/*
 * Preloaded, it takes a trace at each malloc as a heap profiler does, and at exit prints the time
 * for each frame. TRACER names the way; with TRACE_CHECK each trace is compared with glibc's.
 */
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tracers.h"

/* A longer trace was interrupted by the scheduler. */
#define LONGEST_TRACE_NS 1000000

void *__libc_malloc(size_t size);

static tracer *trace;
static bool checks;
static long traces, frames, differences, nanoseconds;

__attribute__((constructor)) static void start(void)
{
    void *pc;
    checks = getenv("TRACE_CHECK") && backtrace(&pc, 1); /* its first call allocates */
    trace = tracer_named(getenv("TRACER"));
}

void *malloc(size_t size)
{
    tracer *own = trace;
    if (!own)
        return __libc_malloc(size);
    trace = NULL; /* the programs have one thread, and a tracer may allocate */
    void *pcs[MOST_FRAMES];
    long idle = now();
    long before = now();
    int count = own(pcs, MOST_FRAMES);
    long spent = now() - before - (before - idle);
    if (labs(spent) < LONGEST_TRACE_NS) {
        nanoseconds += spent;
        frames += count;
        traces++;
    }
    if (checks) {
        void *expected[MOST_FRAMES];
        differences += backtrace(expected, MOST_FRAMES) != count ||
                       memcmp(pcs + 1, expected + 1, (size_t)(count - 1) * sizeof *pcs) != 0;
    }
    trace = own;
    return __libc_malloc(size);
}

__attribute__((destructor)) static void finish(void)
{
    trace = NULL;
    fprintf(stderr, "traces %ld frames %ld differences %ld nanoseconds %ld\n", traces, frames,
            differences, nanoseconds);
}
