/* Programs that try a tracer's grip. Each says that it is ready, and starts at a byte of input. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define CROWD 100

static volatile int hits;

__attribute__((noinline)) void hit(void)
{
    hits++;
}

static void say(const char *line)
{
    (void)!write(STDOUT_FILENO, line, strlen(line));
}

static bool await_byte(void)
{
    return read(STDIN_FILENO, &(char){0}, 1) == 1;
}

/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
static int make_child(bool borrows_memory)
{
    int child = borrows_memory ? vfork() : fork();
    if (child == 0) {
        say("born\n");
        await_byte();
        hit();
        say("unharmed\n");
        _exit(0);
    }
    int status;
    waitpid(child, &status, 0);
    hit();
    return status != 0;
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */

static int outlive_parent(void *unused)
{
    (void)unused;
    await_byte();
    say("unharmed\n");
    return 0;
}

/* With no signal for its end, a tracer is given it as it is given threads. */
static int leave_clone(void)
{
    static _Alignas(16) char stack[1 << 16];
    _exit(clone(outlive_parent, stack + sizeof stack, 0, NULL) < 0);
}

static void *await_end(void *unused)
{
    while (await_byte())
        continue;
    _exit(7);
    return unused;
}

static void start_threads(int count)
{
    for (int i = 0; i < count; i++)
        pthread_create(&(pthread_t){0}, NULL, await_end, NULL);
}

static void *start_over(void *program)
{
    execl(program, program, "flags", NULL);
    return NULL;
}

static void *wait_for_signal(void *unused)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR2);
    sigwaitinfo(&wanted, NULL);
    say("sigwaitinfo ended\n");
    return unused;
}

static void count_hit(int number)
{
    (void)number;
    hit();
}

/* Only SIGUSR1, which has a handler, should end a wait. */
static int wait_endlessly(void)
{
    signal(SIGUSR1, count_hit);
    pthread_create(&(pthread_t){0}, NULL, wait_for_signal, NULL);
    int events = epoll_create1(0);
    return epoll_wait(events, &(struct epoll_event){0}, 1, -1) != -1 || errno != EINTR || hits != 1;
}

void save_flags(void);
void before_trap(void);

__asm__(".text\n"
        ".globl save_flags\n .type save_flags, @function\n"
        "save_flags: nop\n pushf\n nop\n popf\n nop\n nop\n nop\n ret\n"
        ".globl before_trap\n .type before_trap, @function\n"
        "before_trap: nop\n int3\n ret\n");

int main(int argc, char **argv)
{
    const char *way = argv[argc - 1];
    say("ready\n");
    await_byte();
    if (strcmp(way, "fork") == 0 || strcmp(way, "vfork") == 0)
        return make_child(way[0] == 'v');
    if (strcmp(way, "clone") == 0)
        return leave_clone();
    if (strcmp(way, "wait") == 0)
        return wait_endlessly();
    if (strcmp(way, "rename") == 0)
        return prctl(PR_SET_NAME, "fifteen letters");
    if (strcmp(way, "flags") == 0) {
        save_flags();
        return 0;
    }
    if (strcmp(way, "trap") == 0) {
        signal(SIGUSR1, count_hit);
        signal(SIGTRAP, count_hit);
        before_trap();
        return hits != 2;
    }
    if (strcmp(way, "abdicate") == 0) {
        start_threads(1);
        pthread_exit(NULL);
    }
    if (strcmp(way, "usurp") == 0) {
        pthread_create(&(pthread_t){0}, NULL, start_over, argv[0]);
        pause();
    }
    if (strcmp(way, "crowd") == 0)
        start_threads(CROWD);
    await_end(NULL);
}
