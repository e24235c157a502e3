/* libclew-crash.so: the crash handler, for a program that knows nothing of it. */
#include <clew/crash.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/number.h"
#include "crash/stacks.h"

typedef void *thread_function(void *argument);
typedef int create_function(pthread_t *, const pthread_attr_t *, thread_function *, void *);

/* It waits at the top of the thread's signal stack, which saves a call of malloc. */
struct start {
    thread_function *function;
    void *argument;
};

static struct start *start_in(uint8_t *stack)
{
    return (struct start *)(void *)(stack + SIGNAL_STACK_SIZE) - 1;
}

/* The last call is a jump, so that we are in no backtrace. */
static void *start_thread(void *stack)
{
    thread_function *function = start_in(stack)->function;
    void *argument = start_in(stack)->argument;
    signal_stack_adopt(stack, NULL);
    return function(argument);
}

CLEW_API int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            thread_function *function, void *argument)
{
    /* Another library's constructor may get here before ours has run. */
    static _Atomic(create_function *) next;
    if (!next)
        next = (create_function *)dlsym(RTLD_NEXT, "pthread_create");
    create_function *create = next;
    if (!create)
        return EAGAIN;
    uint8_t *stack = signal_stack_obtain();
    if (!stack)
        return create(thread, attributes, function, argument);
    *start_in(stack) = (struct start){function, argument};
    int failure = create(thread, attributes, start_thread, stack);
    if (failure)
        signal_stack_discard(stack);
    return failure;
}

/* A set-user-id program does not let its caller choose a file for it to write. */
static const char *setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && value[0] ? value : NULL;
}

/* 0, which is the default, unless it is a number. */
static unsigned number_setting(const char *name)
{
    const char *text = setting(name);
    uint64_t value = text ? parse_number(&text, 10) : 0;
    return text && !*text ? (unsigned)min_u64(value, INT_MAX) : 0;
}

__attribute__((constructor)) static void install(void)
{
    int saved_errno = errno;
    const char *format = setting("CLEW_CRASH_FORMAT");
    const char *folder = setting("CLEW_CRASH_DEBUG_DIRECTORY");
    clew_crash_options options = {
        .style = format && strcmp(format, "json") == 0 ? CLEW_REPORT_JSON : 0,
        .path = setting("CLEW_CRASH_FILE"),
        .fd = (int)number_setting("CLEW_CRASH_FD"),
        .timeout_ms = number_setting("CLEW_CRASH_TIMEOUT_MS"),
        .memory_mb = number_setting("CLEW_CRASH_MEMORY_MB"),
        .files = &(clew_options){.debug_folders = &folder, .debug_folder_count = folder != NULL},
    };
    clew_crash_install(&options, NULL);
    errno = saved_errno;
}
