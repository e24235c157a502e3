/*
 * leaves [PROGRAM ARGUMENT...]: once the main thread is traced, another that mostly sleeps runs the
 * program, or exits. The main thread's stack takes long to walk.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static void *leave_when_traced(void *argument)
{
    char **command = argument;
    char status[4096] = "TracerPid:\t0";
    int fd = open("/proc/self/status", O_RDONLY);
    while (strstr(status, "TracerPid:\t0")) {
        sigtimedwait(&(sigset_t){0}, NULL, &(struct timespec){.tv_nsec = 5000000});
        if (pread(fd, status, sizeof status - 1, 0) < 0)
            break;
    }
    if (command[0])
        execv(command[0], command);
    _exit(0);
}

static __attribute__((noinline)) int descend(int depth)
{
    volatile int kept = depth ? descend(depth - 1) : write(STDOUT_FILENO, "\n", 1) > 0 && pause();
    return kept;
}

int main(int argc, char **argv)
{
    (void)argc;
    pthread_create(&(pthread_t){0}, NULL, leave_when_traced, argv + 1);
    return descend(200000);
}
