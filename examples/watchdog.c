/*
 * A server that shows where all its threads are when one of them stops making progress.
 *
 *     cc -g -pthread watchdog.c $(pkg-config --cflags --libs clew) -o watchdog
 */
#include <clew/clew.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static pthread_mutex_t accounts = PTHREAD_MUTEX_INITIALIZER;
static atomic_int requests_served;

static void *serve(void *unused)
{
    for (int request = 0; request < 1000; request++) {
        pthread_mutex_lock(&accounts);
        if (++requests_served == 3)
            continue; /* the bug */
        pthread_mutex_unlock(&accounts);
    }
    return unused;
}

int main(void)
{
    pthread_t server;
    pthread_create(&server, NULL, serve, NULL);
    for (int seen = 0; seen == 0 || seen != requests_served; usleep(100000))
        seen = requests_served;

    clew_thread_request request = {.signal = SIGRTMIN + 3, .timeout_ms = 1000};
    clew_stacks *stacks = clew_self_stacks(&request, CLEW_DEMANGLE, NULL, NULL);
    bool is_shown = stacks && clew_report_to_fd(stacks, 0, STDOUT_FILENO);
    clew_stacks_free(stacks);
    return !is_shown;
}
