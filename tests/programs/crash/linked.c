/* Uses <clew/crash.h> in the way that its argument names. */
#include <clew/crash.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "no_malloc.h"

#define APART __attribute__((noinline))
#define PAGE 4096

static const char *way;
static volatile char *guarded_page;
static volatile int zero;
static sigjmp_buf recovery;
static struct sigaction replaced;

static bool is(const char *name)
{
    return strcmp(way, name) == 0;
}

static void say(const char *text)
{
    (void)!write(STDOUT_FILENO, text, strlen(text));
}

static APART void fault(void)
{
    heap_is_broken = 1;
    *guarded_page = 1;
    heap_is_broken = 0;
}

static APART int recurse(int depth)
{
    volatile char space[200];
    space[0] = (char)depth;
    return zero ? 0 : recurse(depth + 1) + space[0];
}

static void *overflow(void *unused)
{
    if (is("prepared-thread"))
        clew_crash_prepare_thread(NULL);
    heap_is_broken = 1;
    return (char *)unused + recurse(0);
}

static APART void handler(int number, siginfo_t *info, void *context)
{
    say("handler\n");
    if (is("mends") || is("mends-once"))
        mprotect((void *)guarded_page, PAGE, PROT_READ | PROT_WRITE);
    if (is("jumps"))
        siglongjmp(recovery, 1);
    if (is("own-handler") &&
        clew_crash_report(info, context, &(clew_crash_options){.style = CLEW_REPORT_JSON}))
        _exit(3);
    if (is("prints") && clew_print_stack(STDERR_FILENO))
        _exit(3);
    if (is("restores") || is("raises"))
        signal(number, SIG_DFL);
    if (is("raises"))
        raise(number);
    if (is("chains") || is("chains-in-a-circle"))
        replaced.sa_sigaction(number, info, context);
}

static void handle(int number, unsigned flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = (int)(SA_SIGINFO | flags)};
    sigaction(number, &action, &replaced);
}

static bool sink(void *context, const char *bytes, size_t size)
{
    if (is("sink-faults"))
        *guarded_page = 1;
    if (is("sink-overflows"))
        return recurse(0);
    while (is("sink-hangs"))
        pause();
    return write(*(int *)context, bytes, size) == (ssize_t)size;
}

/* No more than is promised, over a page that faults. */
static void use_smallest_signal_stack(void)
{
    size_t size = getauxval(AT_MINSIGSTKSZ) + CLEW_CRASH_STACK_BYTES;
    char *pages = mmap(NULL, PAGE + size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages, PAGE, PROT_NONE);
    sigaltstack(&(stack_t){.ss_sp = pages + PAGE, .ss_size = size}, NULL);
}

static APART int report_and_go_on(void)
{
    struct sigaction alarm;
    stack_t stack;
    heap_is_broken = 1;
    errno = EDOM;
    bool is_done = clew_print_stack(STDERR_FILENO) &&
                   clew_crash_report(NULL, NULL, &(clew_crash_options){.fd = STDOUT_FILENO});
    heap_is_broken = 0;
    return !is_done || errno != EDOM || sigaction(SIGALRM, NULL, &alarm) ||
           alarm.sa_handler != SIG_DFL || sigaltstack(NULL, &stack) || stack.ss_flags != SS_DISABLE;
}

static void install(void)
{
    static int output = STDOUT_FILENO;
    clew_crash_options options = {.style = CLEW_REPORT_JSON};
    if (strncmp(way, "sink", strlen("sink")) == 0) {
        options.sink = sink;
        options.context = &output;
        options.timeout_ms = is("sink-hangs") ? 100 : 0;
    }
    if (!clew_crash_install(&options, NULL))
        exit(1);
}

static void set_up_handlers(void)
{
    if (is("small-stack"))
        use_smallest_signal_stack();
    if (is("mends") || is("jumps") || is("restores") || is("raises") || is("own-handler"))
        handle(SIGSEGV, 0);
    if (is("mends-once") || is("fails-once"))
        handle(SIGSEGV, SA_RESETHAND);
    if (is("abort-returns") || is("raise-returns"))
        handle(SIGABRT, 0);
    if (!is("own-handler"))
        install();
    if (is("chains") || is("chains-in-a-circle") || is("prints"))
        handle(SIGSEGV, SA_ONSTACK);
    if (is("chains-in-a-circle"))
        install();
}

int main(int argc, char **argv)
{
    pthread_t thread;
    way = argv[argc - 1];
    guarded_page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (is("goes-on"))
        return report_and_go_on() + zero;
    set_up_handlers();
    if (is("prepared-thread") && pthread_create(&thread, NULL, overflow, NULL) == 0)
        pthread_join(thread, NULL);
    if (is("small-stack"))
        overflow(NULL);
    if (is("abort-returns"))
        abort();
    if (is("raise-returns"))
        return raise(SIGABRT);
    if (!sigsetjmp(recovery, 1))
        fault();
    heap_is_broken = 0;
    return 0;
}
