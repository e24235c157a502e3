/* parked THREADS wait|crash|self: threads that sleep twenty calls deep, for somebody to look at. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef WITH_CLEW
#include <clew/clew.h>
#endif

static sem_t parked;

static __attribute__((noinline)) int descend(int depth)
{
    if (depth > 0)
        return descend(depth - 1) + 1;
    sem_post(&parked);
    while (pause())
        continue;
    return 0;
}

static void *park(void *unused)
{
    descend(20);
    return unused;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long count = strtol(argv[1], NULL, 10);
    sem_init(&parked, 0, 0);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 16);
    for (long i = 0; i < count; i++) {
        pthread_t thread;
        if (pthread_create(&thread, &small, park, NULL) != 0 || sem_wait(&parked) != 0)
            return 1;
    }
    if (strcmp(argv[2], "crash") == 0)
        raise(SIGSEGV);
#ifdef WITH_CLEW
    clew_thread_request all = {.signal = SIGRTMIN + 3, .timeout_ms = 10000};
    clew_stacks *stacks = clew_self_stacks(&all, CLEW_USE_THREADS, NULL, NULL);
    return !stacks || !clew_report_to_fd(stacks, CLEW_REPORT_JSON, STDOUT_FILENO);
#else
    puts("parked");
    fflush(stdout);
    return getchar() != EOF;
#endif
}
