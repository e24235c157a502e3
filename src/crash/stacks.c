#include "crash/stacks.h"

#include <clew/crash.h>
#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

#include "arch/switch_stack.h"
#include "base/error.h"

/* A whole page on every host. */
#define GUARD_SIZE (64 * KIB)

/* Those of threads that ended, so that a new thread seldom has to map one. */
static _Atomic(uint8_t *) idle_stacks[8];

static struct once key_once;
static pthread_key_t stack_key;
static int key_failure;

uint8_t *stack_map(size_t size)
{
    uint8_t *guard = mmap(NULL, GUARD_SIZE + size, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (guard == MAP_FAILED)
        return NULL;
    if (mprotect(guard + GUARD_SIZE, size, PROT_READ | PROT_WRITE) == 0)
        return guard + GUARD_SIZE;
    munmap(guard, GUARD_SIZE + size);
    return NULL;
}

void stack_unmap(uint8_t *stack, size_t size)
{
    if (stack)
        munmap(stack - GUARD_SIZE, GUARD_SIZE + size);
}

void call_on_large_stack(uint8_t *stack, void (*function)(void *context), void *context)
{
    /* The kernel takes a signal stack that we have left for free, and would overwrite it. */
    stack_t current;
    sigset_t before;
    bool leaves_signal_stack = sigaltstack(NULL, &current) == 0 && (current.ss_flags & SS_ONSTACK);
    if (leaves_signal_stack)
        block_all_signals(&before);
    host_call_on_stack(context, function, stack + REPORT_STACK_SIZE);
    if (leaves_signal_stack)
        pthread_sigmask(SIG_SETMASK, &before, NULL);
}

uint8_t *signal_stack_obtain(void)
{
    uint8_t *stack = NULL;
    for (size_t i = 0; !stack && i < COUNT_OF(idle_stacks); i++)
        stack = atomic_exchange(&idle_stacks[i], NULL);
    return stack ? stack : stack_map(SIGNAL_STACK_SIZE);
}

void signal_stack_discard(uint8_t *stack)
{
    for (size_t i = 0; stack && i < COUNT_OF(idle_stacks); i++)
        stack = atomic_exchange(&idle_stacks[i], stack);
    stack_unmap(stack, SIGNAL_STACK_SIZE);
}

/* A thread that ends inside a handler may still be on it, and then it is left mapped. */
static void give_up(void *stack)
{
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 &&
        (current.ss_sp != stack ||
         sigaltstack(&(stack_t){.ss_flags = SS_DISABLE, .ss_size = SIGNAL_STACK_SIZE}, NULL) == 0))
        signal_stack_discard(stack);
}

bool signal_stack_adopt(uint8_t *stack, clew_error *error)
{
    if (once_begin(&key_once)) {
        key_failure = pthread_key_create(&stack_key, give_up);
        once_end(&key_once);
    }
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 && !(current.ss_flags & SS_DISABLE)) {
        signal_stack_discard(stack);
        return true;
    }
    uint8_t *earlier = key_failure ? NULL : pthread_getspecific(stack_key);
    int failure = key_failure ? key_failure : pthread_setspecific(stack_key, stack);
    signal_stack_discard(failure ? stack : earlier);
    if (failure)
        errno = failure;
    else if (sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = SIGNAL_STACK_SIZE}, NULL) == 0)
        return true;
    return fail_errno(error, "cannot give the thread a signal stack");
}

bool clew_crash_prepare_thread(clew_error *error)
{
    uint8_t *stack = signal_stack_obtain();
    return stack ? signal_stack_adopt(stack, error) : fail_no_memory(error);
}
