/* hangs WAY: prints a line, and then never ends by itself. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline, used))

static atomic_int signals_received;

KEPT void rest(void)
{
    for (;;)
        pause();
}

KEPT static void *worker(void *unused)
{
    rest();
    return unused;
}

static void start(int count, void *(*function)(void *))
{
    for (pthread_t thread; count--;) {
        if (pthread_create(&thread, NULL, function, NULL) == 0)
            pthread_detach(thread);
    }
}

/* Each thread starts the next and exits. */
static void *relay(void *unused)
{
    start(1, relay);
    return unused;
}

static void count_signal(int number)
{
    (void)number;
    signals_received++;
}

/* The parent of a vfork sleeps uninterruptibly until the child has gone. */
KEPT void wait_for_vfork_child(void)
{
    char byte;
    if (vfork() == 0) { /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
        syscall(SYS_read, STDIN_FILENO, &byte, 1); /* NOLINT(clang-analyzer-unix.Vfork) */
        _exit(0);
    }
    puts("woke");
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "";
    setvbuf(stdout, NULL, _IONBF, 0);
    signal(SIGRTMIN, count_signal);
    if (argc < 3)
        puts("ready");
    if (strcmp(way, "threads") == 0 || strcmp(way, "main_exits") == 0)
        start(5, worker);
    if (strcmp(way, "main_exits") == 0)
        pthread_exit(NULL);
    if (strcmp(way, "churn") == 0)
        start(4, relay);
    if (strcmp(way, "vfork") == 0)
        wait_for_vfork_child();
    if (strcmp(way, "exec") == 0) {
        start(3, worker);
        usleep(500);
        execl(argv[0], argv[0], "exec", "quietly", NULL);
    }
    if (strcmp(way, "count") == 0) {
        for (start(3, worker); getchar() != EOF;)
            printf("%d\n", signals_received);
    }
    for (struct epoll_event event; strcmp(way, "epoll") == 0; puts("interrupted"))
        epoll_wait(epoll_create1(0), &event, 1, 1000000);
    for (sigset_t none = {0}; strcmp(way, "ticks") == 0;)
        sigtimedwait(&none, NULL, &(struct timespec){.tv_nsec = 100000});
    for (struct timespec time; strcmp(way, "spin") == 0;)
        clock_gettime(CLOCK_MONOTONIC, &time);
    rest();
}
