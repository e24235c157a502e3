/* Spreading numbered tasks over the cores. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/compiler.h"

#define MOST_WORKERS 16

/* As pthread_create, for a thread that takes none of the program's signals. */
int thread_start(pthread_t *thread, void *(*function)(void *), void *argument);

/* How many workers the process's cores can keep busy. */
unsigned workers_available(void);

/* `worker` is below the number of workers asked for, and no two threads share one. */
typedef void worker_task(void *context, size_t task, unsigned worker);

/*
 * Starts tasks 0 to `task_count` - 1 in order, and returns when all have ended. The caller is
 * worker 0: with one worker no thread is started, and the call is signal-safe. Threads that cannot
 * be started are done without.
 */
void workers_run(unsigned worker_count, size_t task_count, worker_task *task, void *context);
