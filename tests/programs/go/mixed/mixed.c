#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

void go_outer(void);
void go_inner(void);

static volatile int calls;
int *nowhere;

void c_outer(void)
{
    go_outer();
    calls++;
}

void c_inner(void)
{
    go_inner();
    calls++;
}

void c_wait(void)
{
    char byte;
    if (write(STDOUT_FILENO, "ready\n", 6) < 0 || read(STDIN_FILENO, &byte, 1) <= 0)
        _Exit(0);
}

void c_fault(void)
{
    *nowhere = 1; /* faults */
}

static void *c_thread(void *unused)
{
    c_outer();
    return unused;
}

void c_start_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, c_thread, NULL);
    pthread_join(thread, NULL);
}
