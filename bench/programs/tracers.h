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
#include <unwind.h>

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

struct collector {
    void **pcs;
    int count;
    int capacity;
};

static _Unwind_Reason_Code collect(struct _Unwind_Context *context, void *argument)
{
    struct collector *collector = argument;
    void *pc = (void *)_Unwind_GetIP(context);
    if (pc && collector->count++ >= 0)
        collector->pcs[collector->count - 1] = pc;
    return collector->count < collector->capacity ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Through whichever library carries exceptions. The first frame is this function's, and is left
 * out. */
static int trace_by_exception_abi(void **pcs, int capacity)
{
    struct collector collector = {pcs, -1, capacity};
    _Unwind_Backtrace(collect, &collector);
    return collector.count;
}
#endif

static inline tracer *tracer_named(const char *name)
{
#ifndef PEER
    if (name && strcmp(name, "abi") == 0)
        return trace_by_exception_abi;
#endif
    return name && strcmp(name, "steps") == 0 ? trace_by_steps : trace_at_once;
}

static inline long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}
