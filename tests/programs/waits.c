/* Threads that sleep in calls which a stop breaks off. Each says so if its call ever returns. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LONG_SECONDS 1000

static void *ended(const char *name)
{
    puts(name);
    fflush(stdout);
    for (;;)
        pause();
}

static void *poll_events(void *is_timed)
{
    epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, is_timed ? 1000 * LONG_SECONDS : -1);
    return ended("epoll_wait");
}

static void *await_signal(void *is_timed)
{
    sigset_t none;
    sigemptyset(&none);
    sigtimedwait(&none, NULL, is_timed ? &(struct timespec){.tv_sec = LONG_SECONDS} : NULL);
    return ended("sigtimedwait");
}

static void *receive(void *is_timed)
{
    int ends[2];
    struct timeval timeout = {.tv_sec = is_timed ? LONG_SECONDS : 0};
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    recv(ends[0], &(char){0}, 1, 0);
    return ended("recv");
}

static void *await_completion(void *is_timed)
{
    unsigned long context = 0;
    long event[4];
    if (syscall(SYS_io_setup, 1, &context) != 0)
        pause(); /* the kernel is built without it */
    syscall(SYS_io_getevents, context, 1L, 1L, event,
            is_timed ? &(struct timespec){.tv_sec = LONG_SECONDS} : NULL);
    return ended("io_getevents");
}

/* It has copied a part when it falls asleep. */
static void *overfill_pipe(void *unused)
{
    static char bytes[4 << 20];
    int ends[2];
    (void)unused;
    return ended(pipe(ends) == 0 && write(ends[1], bytes, sizeof bytes) > 0 ? "write" : "failed");
}

int main(int argc, char **argv)
{
    void *is_timed = argv[argc - 1][0] == 't' ? argv : NULL;
    void *(*const waits[])(void *) = {poll_events, await_signal, receive, await_completion};
    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++)
        pthread_create(&(pthread_t){0}, NULL, waits[i], is_timed);
    if (is_timed)
        pthread_create(&(pthread_t){0}, NULL, overfill_pipe, NULL);
    ended("ready");
}
