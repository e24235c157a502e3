/*
 * names_again FIRST SECOND: two libraries take turns at one address, and each must keep its own
 * names. Then threads and a signal handler ask about the same addresses at once.
 */
#define _GNU_SOURCE
#include <backtrace.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#ifdef NAME
int NAME(void)
{
    return 1;
}

int (*const entry)(void) = NAME;
#else
#define THREADS 4
#define ADDRESSES 20000

static struct backtrace_state *state;

static int print_frame(void *data, uintptr_t pc, const char *file, int line, const char *function)
{
    (void)data, (void)file, (void)line;
    printf("%lx %s\n", (unsigned long)pc, function);
    return 0;
}

static int add_line(void *sum, uintptr_t pc, const char *file, int line, const char *function)
{
    (void)file, (void)function;
    *(unsigned long *)sum += pc * (unsigned long)line;
    return 0;
}

static void *sum_lines(void *sum)
{
    for (uintptr_t i = 0; i < ADDRESSES; i++)
        backtrace_pcinfo(state, (uintptr_t)&printf + i, add_line, NULL, sum);
    return NULL;
}

static void on_tick(int number)
{
    static _Atomic uintptr_t next;
    unsigned long sum = (unsigned long)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler): ours is safe here, which is what is tested */
    backtrace_pcinfo(state, (uintptr_t)&printf + next++ * 97 % ADDRESSES, add_line, NULL, &sum);
}

int main(int argc, char **argv)
{
    state = backtrace_create_state(NULL, 1, NULL, NULL);
    for (int i = 0; argc == 3 && i < 4; i++) {
        void *library = dlopen(argv[1 + i % 2], RTLD_NOW);
        backtrace_pcinfo(state, *(uintptr_t *)dlsym(library, "entry"), print_frame, NULL, NULL);
        dlclose(library);
    }

    signal(SIGALRM, on_tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    pthread_t threads[THREADS];
    unsigned long sums[THREADS + 1] = {0};
    for (int i = 1; i < THREADS; i++)
        pthread_create(&threads[i], NULL, sum_lines, &sums[i]);
    sum_lines(&sums[0]);
    for (int i = 1; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    sum_lines(&sums[THREADS]);
    for (int i = 0; i <= THREADS; i++)
        printf("%lx sum\n", sums[i]);
}
#endif
