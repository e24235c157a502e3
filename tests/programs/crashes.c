/* crashes WAY: dies in the way that is named. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <assert.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline, used))
/* After a call, so that it is not a tail call. */
#define STAY() __asm__ volatile("" ::: "memory")

int *volatile nowhere;
volatile int zero;

static inline __attribute__((always_inline)) void store(int *place)
{
    *(volatile int *)place = 1; /* the fault */
}

KEPT void null_store(void)
{
    store(nowhere);
    STAY();
}

KEPT void divide(void)
{
    zero = 100 / zero;
}

KEPT void trap(void)
{
    __builtin_trap();
}

KEPT void ends_in_abort(void)
{
    abort();
}

KEPT void fail_assertion(void)
{
    assert(zero);
}

KEPT void call_null(void)
{
    ((void (*)(void))(uintptr_t)nowhere)();
    STAY();
}

KEPT void call_data(void)
{
    ((void (*)(void))(uintptr_t)&zero)();
    STAY();
}

KEPT void past_end_of_file(void)
{
    store(mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, fileno(tmpfile()), 0));
}

KEPT void in_vdso(void)
{
    clock_gettime(CLOCK_MONOTONIC_COARSE, (struct timespec *)(nowhere + 2));
    STAY();
}

KEPT void recurse(int depth)
{
    if (depth)
        recurse(depth - 1);
    else
        null_store();
    STAY();
}

KEPT void deep(void)
{
    recurse(1000);
    STAY();
}

KEPT void overflow(void)
{
    recurse(-1);
    STAY();
}

KEPT void smash(void)
{
    volatile uintptr_t *frame = __builtin_frame_address(0);
    frame[0] = frame[1] = 0x4141414141414141;
    null_store();
    STAY();
}

KEPT static void faulting_handler(int number)
{
    (void)number;
    null_store();
    STAY();
}

KEPT static void *raise_on_alternate_stack(void *stack)
{
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = 1 << 16}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = faulting_handler, .sa_flags = SA_ONSTACK},
              NULL);
    raise(SIGUSR1);
    return NULL;
}

/* The main thread's stack is above every other thread's. */
KEPT void alternate_stack_above(void)
{
    char stack[1 << 16];
    pthread_t thread;
    pthread_create(&thread, NULL, raise_on_alternate_stack, stack);
    pthread_join(thread, NULL);
}

static pthread_barrier_t all_started;

KEPT static void *idle(void *unused)
{
    pthread_barrier_wait(&all_started);
    for (;;)
        pause();
    return unused;
}

KEPT static void *guilty(void *unused)
{
    pthread_setname_np(pthread_self(), "bad\033[2J\"");
    pthread_barrier_wait(&all_started);
    usleep(50000);
    null_store();
    return unused;
}

static void start_threads(void *(*first)(void *))
{
    pthread_t thread;
    pthread_barrier_init(&all_started, NULL, 4);
    for (int i = 0; i < 4; i++)
        pthread_create(&thread, NULL, i == 3 ? guilty : first, NULL);
}

KEPT void one_of_many(void)
{
    start_threads(idle);
    pause();
}

KEPT void all_at_once(void)
{
    start_threads(guilty);
    pause();
}

KEPT void after_main_exits(void)
{
    start_threads(idle);
    pthread_exit(NULL);
}

static void recover(int number)
{
    _exit(40 + (number == SIGSEGV));
}

KEPT void handled(void)
{
    signal(SIGSEGV, recover);
    null_store();
}

KEPT void ignored(void)
{
    signal(SIGSEGV, SIG_IGN);
    raise(SIGSEGV);
    null_store();
    STAY();
}

KEPT void forbidden_call(void)
{
    struct sock_filter kill_all = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
    pthread_t thread;
    pthread_barrier_init(&all_started, NULL, 2);
    pthread_create(&thread, NULL, idle, NULL);
    pthread_barrier_wait(&all_started);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){1, &kill_all});
    zero = getppid();
}

KEPT void overflow_with_handler(void)
{
    signal(SIGSEGV, recover);
    recurse(-1);
    STAY();
}

/* On one CPU, the last threads have not yet run. */
KEPT void among_newborns(void)
{
    cpu_set_t one = {0};
    CPU_SET((size_t)sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    pthread_barrier_init(&all_started, NULL, 51);
    for (int i = 0; i < 50; i++)
        pthread_create(&(pthread_t){0}, NULL, idle, NULL);
    null_store();
}

KEPT void in_child(void)
{
    if (fork() == 0)
        null_store();
    usleep(100000);
}

int main(int argc, char **argv)
{
#define WAY(name)   \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {
        WAY(null_store),
        WAY(divide),
        WAY(trap),
        WAY(ends_in_abort),
        WAY(fail_assertion),
        WAY(call_null),
        WAY(call_data),
        WAY(past_end_of_file),
        WAY(in_vdso),
        WAY(deep),
        WAY(overflow),
        WAY(smash),
        WAY(alternate_stack_above),
        WAY(one_of_many),
        WAY(all_at_once),
        WAY(among_newborns),
        WAY(after_main_exits),
        WAY(handled),
        WAY(ignored),
        WAY(in_child),
        WAY(forbidden_call),
        WAY(overflow_with_handler),
    };
    for (size_t i = 0; argc > 1 && i < sizeof ways / sizeof *ways; i++) {
        if (strcmp(argv[1], ways[i].name) == 0)
            ways[i].run();
    }
    return 0;
}
