/*
 * Preloaded, it takes a trace at each malloc and names its frames, as a logger or an error type
 * does, until it has TRACE_COUNT. TRACER names the way. Then it prints the time that they took,
 * with a digest of what both contenders must agree on, and ends the program.
 */
#define _GNU_SOURCE
#include <backtrace.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tracers.h"

#ifndef PEER
#include <clew/clew.h>
#include <libunwind.h>
#endif

void *__libc_malloc(size_t size);

static struct backtrace_state *state;
static void *pcs[MOST_FRAMES];
static int pc_count;
static long frames, digest;
static long traces_left;

static void note(long value)
{
    frames++;
    digest += value;
}

static void on_error(void *data, const char *message, int number)
{
    (void)data, (void)message, (void)number;
}

static int on_frame(void *data, uintptr_t pc, const char *file, int line, const char *function)
{
    (void)data, (void)pc, (void)file, (void)function;
    if (line)
        note(line);
    return 0;
}

static void on_symbol(void *data, uintptr_t pc, const char *name, uintptr_t start, uintptr_t size)
{
    (void)data, (void)size;
    /* Only python's own count, since libbacktrace has no names for libc's static functions. */
    note(name && name[0] == 'P' ? (long)(pc - start) : 0);
}

static void by_backtrace_full(void)
{
    backtrace_full(state, 2, on_frame, on_error, NULL);
}

static void by_backtrace_pcinfo(void)
{
    for (int i = 0; i < pc_count; i++)
        backtrace_pcinfo(state, (uintptr_t)pcs[i] - 1, on_frame, on_error, NULL);
}

static void by_backtrace_syminfo(void)
{
    for (int i = 0; i < pc_count; i++)
        backtrace_syminfo(state, (uintptr_t)pcs[i] - 1, on_symbol, on_error, NULL);
}

static void by_backtrace_symbols(void)
{
    char **lines = backtrace_symbols(pcs, pc_count);
    for (int i = 0; i < pc_count; i++)
        note(lines[i][0] != '[');
    free(lines);
}

static void by_unw_get_proc_name(void)
{
    unw_context_t context;
    unw_cursor_t cursor;
    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    char name[256];
    for (unw_word_t offset; unw_step(&cursor) > 0;)
        note(unw_get_proc_name(&cursor, name, sizeof name, &offset) == 0);
}

static void by_clew_record(void)
{
#ifdef PEER
    Dl_info found;
    for (int i = 0; i < pc_count; i++)
        note(dladdr(pcs[i], &found) != 0);
#else
    clew_recorded_pc recorded[MOST_FRAMES];
    clew_record(pcs, (size_t)pc_count, recorded);
    for (int i = 0; i < pc_count; i++)
        note(recorded[i].image != NULL);
#endif
}

#ifndef PEER
static void note_lines(clew_locations *found)
{
    for (size_t i = 0; i < found->count; i++) {
        for (size_t j = 0; j < found->items[i].frame_count; j++)
            on_frame(NULL, 0, NULL, (int)found->items[i].frames[j].line, NULL);
    }
    clew_locations_free(found);
}
#endif

static void by_clew_space_symbolize(void)
{
#ifdef PEER
    by_backtrace_pcinfo();
#else
    static clew_space *space;
    space = space ? space : clew_space_self(NULL, NULL);
    note_lines(clew_space_symbolize(space, (const uint64_t *)pcs, (size_t)pc_count,
                                    CLEW_RETURN_ADDRESSES, NULL));
#endif
}

/* As a heap profiler does, it saves the traces and names them all at the end. */
static void by_clew_symbolize_recorded(void)
{
    static size_t count;
#ifdef PEER
    static void **saved;
    saved = saved ? saved : __libc_malloc((size_t)traces_left * MOST_FRAMES * sizeof *saved);
    memcpy(saved + count, pcs, (size_t)pc_count * sizeof *pcs);
    count += (size_t)pc_count;
    for (size_t i = 0; traces_left == 1 && i < count; i++)
        backtrace_pcinfo(state, (uintptr_t)saved[i] - 1, on_frame, on_error, NULL);
#else
    static clew_recorded_pc *saved;
    saved = saved ? saved : __libc_malloc((size_t)traces_left * MOST_FRAMES * sizeof *saved);
    clew_record(pcs, (size_t)pc_count, saved + count);
    count += (size_t)pc_count;
    if (traces_left == 1)
        note_lines(clew_symbolize_recorded(saved, count, CLEW_RETURN_ADDRESSES, NULL, NULL));
#endif
}

/* The tests compare what these print. */
static void by_clew_print_stack(void)
{
    static FILE *nowhere;
    nowhere = nowhere ? nowhere : fopen("/dev/null", "w");
#ifdef PEER
    backtrace_print(state, 0, nowhere);
    note(fflush(nowhere) == 0);
#else
    note(clew_print_stack(fileno(nowhere)));
#endif
}

#define WAY(name)        \
    {                    \
#name, by_##name \
    }
static const struct way {
    const char *name;
    void (*run)(void);
} ways[] = {WAY(backtrace_full),       WAY(backtrace_pcinfo),        WAY(backtrace_syminfo),
            WAY(backtrace_symbols),    WAY(unw_get_proc_name),       WAY(clew_record),
            WAY(clew_space_symbolize), WAY(clew_symbolize_recorded), WAY(clew_print_stack)};

static const struct way *way;
static long nanoseconds;

__attribute__((constructor)) static void start(void)
{
    state = backtrace_create_state(NULL, 1, on_error, NULL);
    const char *count = getenv("TRACE_COUNT");
    const char *name = getenv("TRACER");
    traces_left = count ? atol(count) : 1;
    for (size_t i = 0; name && i < sizeof ways / sizeof *ways; i++)
        way = strcmp(ways[i].name, name) == 0 ? &ways[i] : way;
}

void *malloc(size_t size)
{
    const struct way *own = way;
    if (!own)
        return __libc_malloc(size);
    way = NULL; /* the programs have one thread, and a tracer may allocate */
    pc_count = trace_at_once(pcs, MOST_FRAMES) - 1;
    memmove(pcs, pcs + 1, (size_t)pc_count * sizeof *pcs); /* our own code differs */
    long before = now();
    own->run();
    nanoseconds += now() - before;
    if (--traces_left == 0) {
        dprintf(STDOUT_FILENO, "frames %ld digest %ld nanoseconds %ld\n", frames, digest,
                nanoseconds);
        _exit(0);
    }
    way = own;
    return __libc_malloc(size);
}
