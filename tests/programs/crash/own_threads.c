/* Reports its own threads: one asleep, one busy, and two of each kind that block the signal. */
#include <clew/clew.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define CAPTURE_SIGNAL (SIGRTMIN + 3)

static atomic_int started;
static atomic_int sleeper_id;
static atomic_bool is_over;
static int never_written[2];

static void begin(const char *name)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, CAPTURE_SIGNAL);
    if (strncmp(name, "deaf", strlen("deaf")) == 0)
        pthread_sigmask(SIG_BLOCK, &signals, NULL);
    if (strcmp(name, "sleeper") == 0)
        sleeper_id = gettid();
    pthread_setname_np(pthread_self(), name);
    started++;
}

static APART void *sleep_in_read(void *name)
{
    char byte;
    begin(name);
    if (read(never_written[0], &byte, 1) != 0)
        exit(4); /* the capture disturbed it */
    return NULL;
}

static APART void *allocate(void *name)
{
    begin(name);
    while (!is_over) {
        void *volatile block = malloc(100000);
        free(block);
    }
    /* A signal that was blocked arrives late. */
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    return NULL;
}

static void *nothing(void *unused)
{
    return unused;
}

static void *churn(void *name)
{
    begin(name);
    for (pthread_t thread; !is_over && pthread_create(&thread, NULL, nothing, NULL) == 0;)
        pthread_join(thread, NULL);
    return NULL;
}

static APART void capture(int thread_id, int signal, unsigned timeout_ms, bool prints)
{
    char line[200];
    clew_error error;
    clew_thread_request request = {thread_id, signal, timeout_ms, {0}};
    clew_stacks *stacks = clew_self_stacks(&request, CLEW_DEMANGLE, NULL, &error);
    if (!stacks)
        dprintf(STDOUT_FILENO, "%s\n", clew_error_format(&error, line, sizeof line));
    else if (prints)
        clew_report_to_fd(stacks, CLEW_REPORT_JSON, STDOUT_FILENO);
    clew_stacks_free(stacks);
}

int main(int argc, char **argv)
{
    const char *way = argv[argc - 1];
    bool has_deaf = strcmp(way, "deaf") == 0;
    bool churns = strcmp(way, "churn") == 0;
    pthread_t threads[4];
    int count = 0;
    if (pipe(never_written))
        return 1;
    pthread_create(&threads[count++], NULL, sleep_in_read, "sleeper");
    pthread_create(&threads[count++], NULL, allocate, "allocator");
    if (has_deaf) {
        pthread_create(&threads[count++], NULL, sleep_in_read, "deaf sleeper");
        pthread_create(&threads[count++], NULL, allocate, "deaf allocator");
    }
    if (churns)
        pthread_create(&threads[count++], NULL, churn, "churner");
    while (started < count)
        usleep(1000);

    if (strcmp(way, "refusals") == 0) {
        signal(SIGUSR1, _exit);
        capture(0, SIGUSR1, 100, true);
        capture(0, SIGKILL, 100, true);
        capture(getppid(), CAPTURE_SIGNAL, 100, true);
    } else {
        for (int i = 0; churns && i < 15; i++)
            capture(0, CAPTURE_SIGNAL, 20000, false);
        capture(strcmp(way, "one") == 0 ? sleeper_id : 0, CAPTURE_SIGNAL, has_deaf ? 400 : 20000,
                true);
    }
    is_over = true;
    close(never_written[1]);
    while (count)
        pthread_join(threads[--count], NULL);
    return 0;
}
