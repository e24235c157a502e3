/*
 * trace_loop THREADS COUNT: each thread takes so many traces, 30 frames deep. Prints the slowest
 * thread's nanoseconds for each trace, and the frames in one.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "tracers.h"

#define DEPTH 30
#define MOST_THREADS 8

static long count;
static _Atomic int frames;

__attribute__((noinline)) static long trace_below(int depth)
{
    if (depth) {
        volatile long spent = trace_below(depth - 1);
        return spent;
    }
    tracer *trace = tracer_named(getenv("TRACER"));
    void *pcs[MOST_FRAMES];
    int found = 0;
    long start = now();
    for (long i = 0; i < count; i++)
        found = trace(pcs, MOST_FRAMES);
    long spent = now() - start;
    frames = found;
    return spent;
}

static void *run(void *spent)
{
    *(long *)spent = trace_below(DEPTH);
    return NULL;
}

int main(int argc, char **argv)
{
    int thread_count = argc == 3 ? atoi(argv[1]) : 0;
    if (thread_count < 1 || thread_count > MOST_THREADS || (count = atol(argv[2])) < 1)
        return 2;
    pthread_t threads[MOST_THREADS];
    long spent[MOST_THREADS];
    for (int i = 0; i < thread_count; i++)
        pthread_create(&threads[i], NULL, run, &spent[i]);
    long slowest = 0;
    for (int i = 0; i < thread_count; i++) {
        pthread_join(threads[i], NULL);
        slowest = spent[i] > slowest ? spent[i] : slowest;
    }
    printf("%f %d\n", (double)slowest / (double)count, frames);
}
