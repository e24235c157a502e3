/*
 * walks SCENARIO: takes traces of stacks of many shapes. Each must hold the return addresses that
 * the compiler gave on the way in, and equal both the cursor's and, where there is one, glibc's.
 */
#include <alloca.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "check.h"

static __thread void *returns[MOST_PCS];
static __thread int depth;
static __thread uint64_t seed = 1;
static bool asks_glibc = true;

/* glibc's own name for it, which no sanitizer intercepts. */
int __backtrace(void **pcs, int capacity);

#define ENTER() (returns[depth++] = __builtin_return_address(0))

static NOINLINE void check_stack(void)
{
    static __thread void *pcs[MOST_PCS], *others[MOST_PCS];
    int count = clew_backtrace(pcs, MOST_PCS);
    CHECK(count < 100 + 3 * depth && pcs[1] == __builtin_return_address(0));
    int unseen = depth;
    for (int i = 0; i < count && unseen; i++)
        unseen -= pcs[i] == returns[unseen - 1];
    CHECK(unseen == 0);

    clew_cursor cursor;
    clew_cursor_init(&cursor);
    int other_count;
    clew_end end = walk_cursor(&cursor, others, &other_count);
    CHECK(other_count == count && same_pcs(pcs + 1, others + 1, count - 1));
#ifdef __GLIBC__
    CHECK(end == CLEW_END_OUTERMOST || !asks_glibc);
    CHECK(!asks_glibc ||
          (__backtrace(others, MOST_PCS) == count && same_pcs(pcs + 1, others + 1, count - 1)));
#else
    CHECK(end != CLEW_END_NONE);
#endif

    int capacity = (int)(next_random(&seed) % (unsigned)(count + 1));
    others[capacity] = others;
    CHECK(clew_backtrace(others, capacity) == capacity && others[capacity] == others);
    CHECK(same_pcs(pcs + 1, others + 1, capacity - 1));
}

static void wander(int fuel);

static NOINLINE void small_frame(int fuel)
{
    ENTER();
    wander(fuel);
    depth--;
}

static NOINLINE void large_frame(int fuel)
{
    ENTER();
    volatile char bytes[5000];
    bytes[0] = (char)fuel;
    wander(bytes[0]);
    depth--;
}

/* Its callees come to the same places from different frames, over return addresses left behind. */
static NOINLINE void variable_frame(int fuel)
{
    ENTER();
    volatile char *bytes = alloca(1 + next_random(&seed) % 6 * 16);
    bytes[0] = (char)fuel;
    wander(bytes[0]);
    depth--;
}

static NOINLINE void realigned_frame(int fuel)
{
    ENTER();
    _Alignas(64) volatile char aligned[64];
    volatile char *bytes = alloca((size_t)fuel + 1);
    aligned[0] = bytes[0] = (char)fuel;
    wander(aligned[0]);
    depth--;
}

static NOINLINE void wander(int fuel)
{
    static void (*const frames[])(int) = {small_frame,    small_frame,    small_frame,
                                          variable_frame, variable_frame, variable_frame,
                                          large_frame,    realigned_frame};
    ENTER();
    if (next_random(&seed) % 2)
        check_stack();
    for (uint64_t calls = fuel ? 1 + next_random(&seed) % 2 : 0; calls; calls--)
        frames[next_random(&seed) % COUNT_OF(frames)](fuel - 1);
    depth--;
}

static void random_calls(void)
{
    for (int i = 0; i < 20; i++)
        wander(11);
}

static NOINLINE void recurse(int levels)
{
    ENTER();
    if (levels % 97 == 0)
        check_stack();
    if (levels)
        recurse(levels - 1);
    depth--;
}

static void deep_recursion(void)
{
    recurse(1000);
    recurse(1000);
}

static void *run_thread(void *function)
{
    ((void (*)(void))function)();
    return NULL;
}

static void in_thread(void (*function)(void), char *stack, size_t size)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, size);
    pthread_t thread;
    CHECK(pthread_create(&thread, &attributes, run_thread, (void *)function) == 0);
    pthread_join(thread, NULL);
}

#define STACK_SIZE ((size_t)512 << 10)

static void threads(void)
{
    pthread_t others[3];
    for (size_t i = 0; i < COUNT_OF(others); i++)
        CHECK(pthread_create(&others[i], NULL, run_thread, (void *)random_calls) == 0);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        pthread_join(others[i], NULL);
}

static void some_calls(void)
{
    wander(5);
}

static void thread_on_the_top_of_an_earlier_stack(void)
{
    char *stack = map_guarded(2 * STACK_SIZE);
    for (int i = 0; i < 2; i++) {
        in_thread(i ? some_calls : deep_recursion, stack + i * STACK_SIZE, (2 - i) * STACK_SIZE);
        mprotect(stack, STACK_SIZE, PROT_NONE);
    }
}

static NOINLINE void send(int number)
{
    ENTER();
    CHECK(raise(number) == 0);
    depth--;
}

static void handle(int number, siginfo_t *info, void *context)
{
    (void)info;
    ENTER();
    wander(3);
    if (number == SIGUSR1)
        send(SIGUSR2);

    static __thread void *whole[MOST_PCS], *part[MOST_PCS];
    int whole_count = clew_backtrace(whole, MOST_PCS);
    clew_end end;
    int count = clew_backtrace_context(context, part, MOST_PCS, &end);
    CHECK(count == whole_count - 2 && same_pcs(part, whole + 2, count));
    CHECK(part[0] == (void *)CONTEXT_PC(context) && end != CLEW_END_TOO_DEEP);
    CHECK(clew_backtrace_context(context, part, count, &end) == count && end != CLEW_END_TOO_DEEP);
    CHECK(clew_backtrace_context(context, part, 2, &end) == 2 && end == CLEW_END_TOO_DEEP);
    depth--;
}

static void nested_signals(void)
{
    on_signal(SIGUSR1, handle, SA_ONSTACK);
    on_signal(SIGUSR2, handle, SA_ONSTACK);
    send(SIGUSR1);
    send(SIGUSR1);
}

static char *alternate_stack;

static void signals_on_alternate_stack(void)
{
    stack_t earlier;
    CHECK(sigaltstack(&(stack_t){.ss_sp = alternate_stack, .ss_size = STACK_SIZE}, &earlier) == 0);
    nested_signals();
    sigaltstack(&earlier, NULL);
}

static void alternate_stack_above_and_below(void)
{
    char *stacks = map_guarded(2 * STACK_SIZE);
    for (int i = 0; i < 2; i++) {
        alternate_stack = stacks + i * STACK_SIZE;
        in_thread(signals_on_alternate_stack, stacks + !i * STACK_SIZE, STACK_SIZE);
    }
}

void bare_restorer(void);
#if defined(__x86_64__)
__asm__(".text; nop; bare_restorer: mov $15, %eax; syscall");
#else
__asm__(".text; nop; bare_restorer: mov x8, 139; svc 0");
#endif

static void restorer_with_no_tables(void)
{
    const unsigned long has_restorer = 0x04000000;
    const uintptr_t action[] = {(uintptr_t)handle, SA_SIGINFO | has_restorer,
                                (uintptr_t)bare_restorer, 0};
    CHECK(syscall(SYS_rt_sigaction, SIGUSR2, action, NULL, sizeof(uint64_t)) == 0);
    asks_glibc = false;
    send(SIGUSR2);
    send(SIGUSR2);
}

static void fork_and_wander(void)
{
    wander(5);
    pid_t child = fork();
    wander(5);
    if (child == 0)
        _exit(0);
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void after_fork(void)
{
    fork_and_wander();
    in_thread(fork_and_wander, map_guarded(STACK_SIZE), STACK_SIZE);
}

#ifdef __GLIBC__
static void fibers(void)
{
    asks_glibc = false; /* whose walk ends for lack of tables, not at an outermost frame */
    for (int i = 0; i < 3; i++) {
        ucontext_t home, fiber;
        getcontext(&fiber);
        fiber.uc_stack = (stack_t){.ss_sp = map_guarded(STACK_SIZE), .ss_size = STACK_SIZE};
        fiber.uc_link = &home;
        makecontext(&fiber, i ? nested_signals : random_calls, 0);
        swapcontext(&home, &fiber);
        munmap(fiber.uc_stack.ss_sp, STACK_SIZE);
    }
}
#endif

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(random_calls),
        SCENARIO(deep_recursion),
        SCENARIO(threads),
        SCENARIO(thread_on_the_top_of_an_earlier_stack),
        SCENARIO(nested_signals),
        SCENARIO(alternate_stack_above_and_below),
        SCENARIO(restorer_with_no_tables),
        SCENARIO(after_fork),
#ifdef __GLIBC__
        SCENARIO(fibers),
#endif
    };
    return RUN_SCENARIO(argv[argc - 1], scenarios);
}
