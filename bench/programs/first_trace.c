/*
 * A process's first symbolized trace, through libbacktrace's interface. As a program it traces
 * itself; as a library that is preloaded, it traces its host at a call of malloc, and ends it.
 */
#include <backtrace.h>
#include <stdlib.h>
#include <unistd.h>

static void on_error(void *data, const char *message, int number)
{
    (void)data;
    dprintf(STDOUT_FILENO, "error %d: %s\n", number, message);
}

static int on_frame(void *data, uintptr_t pc, const char *file, int line, const char *function)
{
    (void)data;
    (void)pc;
    if (line)
        dprintf(STDOUT_FILENO, "%s %s:%d\n", function, file, line);
    return 0;
}

static __attribute__((noinline)) void trace(void)
{
    backtrace_full(backtrace_create_state(NULL, 1, on_error, NULL), 0, on_frame, on_error, NULL);
    _exit(0);
}

#ifdef TRACED_MALLOC
void *__libc_malloc(size_t size);

void *malloc(size_t size)
{
    static int calls;
    if (++calls == TRACED_MALLOC)
        trace();
    return __libc_malloc(size);
}
#else
int main(void)
{
    trace();
}
#endif
