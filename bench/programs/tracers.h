/* The ways to take a trace, of clew or, with -DPEER, of libunwind. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <time.h>

#define MOST_FRAMES 256

typedef int tracer(void **pcs, int capacity);

#ifdef PEER
#define UNW_LOCAL_ONLY
#include <libunwind.h>

static tracer *const trace_at_once = unw_backtrace;

static int trace_by_steps(void **pcs, int capacity)
{
    unw_context_t context;
    unw_cursor_t cursor;
    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    int count = 0;
    while (count < capacity && unw_step(&cursor) > 0)
        unw_get_reg(&cursor, UNW_REG_IP, (unw_word_t *)&pcs[count++]);
    return count;
}
#else
#include <clew/unwind.h>

static tracer *const trace_at_once = clew_backtrace;

static int trace_by_steps(void **pcs, int capacity)
{
    clew_cursor cursor;
    clew_cursor_init(&cursor);
    int count = 0;
    while (count < capacity && clew_cursor_step(&cursor) == CLEW_END_NONE)
        pcs[count++] = (void *)clew_cursor_pc(&cursor);
    return count;
}
#endif

static inline tracer *tracer_named(const char *name)
{
    return name && strcmp(name, "steps") == 0 ? trace_by_steps : trace_at_once;
}

static inline long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}
