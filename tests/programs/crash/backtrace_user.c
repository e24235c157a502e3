/* Written for libbacktrace and execinfo. */
#include <backtrace-supported.h>
#include <backtrace.h>
#include <execinfo.h>
#include <stdlib.h>
#include <string.h>

#include "no_malloc.h"

static struct backtrace_state *state;
static volatile int zero;
int a_table[10];

static void on_error(void *data, const char *message, int number)
{
    printf("error %s %d %p\n", message, number, data);
}

static int on_frame(void *data, uintptr_t pc, const char *file, int line, const char *function)
{
    printf("%s at %s:%d%s\n", function, strrchr(file, '/'), line, pc && data ? "" : " (no pc)");
    return strcmp(function, "main") == 0 ? 7 : 0;
}

static void on_symbol(void *data, uintptr_t address, const char *name, uintptr_t start,
                      uintptr_t size)
{
    printf("%s %s+%lx of %lu\n", (char *)data, name ? name : "none", name ? address - start : 0,
           size);
}

static int on_pc(void *count, uintptr_t pc)
{
    backtrace_syminfo(state, pc, on_symbol, on_error, "code");
    backtrace_pcinfo(state, pc, on_frame, on_error, count);
    return --*(int *)count == 0;
}

static __attribute__((noinline)) int print_with_execinfo(void)
{
    void *pcs[3];
    int count = backtrace(pcs, 3);
    char **lines = backtrace_symbols(pcs, count);
    for (int i = 0; i < count; i++)
        dprintf(STDOUT_FILENO, "%s\n", lines[i]);
    free((void *)lines);
    heap_is_broken = 1;
    backtrace_symbols_fd(pcs, count, STDOUT_FILENO);
    heap_is_broken = 0;
    return zero;
}

static __attribute__((noinline)) int trace(void)
{
    int count = 2;
    printf("full %d\n", backtrace_full(state, 0, on_frame, on_error, &count));
    printf("skipping %d\n", backtrace_full(state, 1, on_frame, on_error, &count));
    printf("simple %d\n", backtrace_simple(state, 0, on_pc, on_error, &count));
    backtrace_syminfo(state, (uintptr_t)&a_table[3], on_symbol, on_error, "data");
    backtrace_syminfo(state, 16, on_symbol, on_error, "wild");
    backtrace_print(state, 0, stderr);
    return zero;
}

static inline __attribute__((always_inline)) int inlined(int argc)
{
    return (argc > 1 ? print_with_execinfo() : trace()) + zero;
}

static __attribute__((noinline)) int outer(int argc)
{
    return inlined(argc) + zero;
}

int main(int argc, char **argv)
{
    state = backtrace_create_state(argv[0], BACKTRACE_SUPPORTS_THREADS, on_error, NULL);
    return outer(argc) + zero;
}
