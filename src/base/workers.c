#include "base/workers.h"

#include <sched.h>
#include <signal.h>

/* Room for the demangler's recursion; musl's default is too small. */
#define WORKER_STACK_SIZE (4 * MIB)

struct crew {
    worker_task *task;
    void *context;
    size_t task_count;
    atomic_size_t next_task;
    atomic_uint next_worker;
};

unsigned workers_available(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    return (unsigned)min_u64((unsigned)CPU_COUNT(&cores), MOST_WORKERS);
}

static void work(struct crew *crew, unsigned worker)
{
    for (size_t task; (task = crew->next_task++) < crew->task_count;)
        crew->task(crew->context, task, worker);
}

static void *work_in_thread(void *argument)
{
    struct crew *crew = argument;
    work(crew, crew->next_worker++);
    return NULL;
}

int thread_start(pthread_t *thread, void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    int failure = pthread_attr_init(&attributes);
    if (failure)
        return failure;
    pthread_attr_setstacksize(&attributes, WORKER_STACK_SIZE);

    /* The program's signals are not for our threads, but a fault must reach its handler. */
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    failure = pthread_create(thread, &attributes, function, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return failure;
}

void workers_run(unsigned worker_count, size_t task_count, worker_task *task, void *context)
{
    struct crew crew = {
        .task = task, .context = context, .task_count = task_count, .next_worker = 1};
    pthread_t threads[MOST_WORKERS];
    unsigned useful = (unsigned)min_u64(min_u64(worker_count, MOST_WORKERS), task_count);
    unsigned started = 0;
    while (started + 1 < useful && thread_start(&threads[started], work_in_thread, &crew) == 0)
        started++;
    work(&crew, 0);
    while (started)
        pthread_join(threads[--started], NULL);
}
