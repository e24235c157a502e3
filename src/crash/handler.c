/* The handler: the program's own goes first; then the report, and the death that was coming. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "base/turn.h"
#include "crash/crash_report.h"
#include "crash/destination.h"
#include "crash/guard.h"
#include "crash/stacks.h"
#include "target/self/memory.h"
#include "target/self_snapshot.h"
#include "target/signals.h"

/* Address space that is held back for a process that dies of having none. */
#define RESERVE_SIZE (16 * MIB)

/* abort calls raise, which may call a helper or two. */
#define DEEPEST_ABORT 5

#define EXIT_SIGNALLED 128

static const int crash_signals[] = {CRASH_SIGNALS};

/* Never freed, since a crash may be reading it while it is replaced. */
struct settings {
    struct arena arena;
    clew_crash_options options;
    clew_options files;
};

static _Atomic(const struct settings *) settings;
static struct sigaction earlier_actions[NSIG];
static _Atomic(void *) reserve;
static struct turn installing;
static struct turn dying; /* never ended */

static void on_crash(int number, siginfo_t *info, void *context);

static bool is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* With the mask and the flags of the earlier handler, which then runs as it would have. */
static bool take_over(int number)
{
    struct sigaction *earlier = &earlier_actions[number];
    struct sigaction ours;
    if (sigaction(number, NULL, &ours) != 0)
        return false;
    if (ours.sa_sigaction == on_crash)
        return true;
    *earlier = ours;
    ours.sa_sigaction = on_crash;
    ours.sa_flags =
        SA_SIGINFO | SA_ONSTACK |
        (is_function(earlier) ? earlier->sa_flags & (SA_NODEFER | SA_RESTART) : SA_RESTART);
    return sigaction(number, &ours, NULL) == 0;
}

/* abort goes on to kill the process whatever a handler does, and does not call ours again. */
static NEVER_INLINE bool is_inside_abort(const ucontext_t *context)
{
    clew_cursor cursor;
    clew_cursor_init_context(&cursor, context, CLEW_CONTEXT_OF_SIGNAL);
    for (int i = 0; i < DEEPEST_ABORT; i++) {
        clew_procedure procedure;
        if (clew_cursor_procedure(&cursor, &procedure) && procedure.start == (uintptr_t)abort)
            return true;
        if (clew_cursor_step(&cursor))
            break;
    }
    return false;
}

/* False if it is the handler that calls us, or it has given up: restored the default and raised. */
static NEVER_INLINE bool call_earlier_handler(int number, siginfo_t *info, ucontext_t *context)
{
    /* The kernel has no use for uc_link, so it can mark a signal that we have passed on. */
    ucontext_t *const mark = (ucontext_t *)(void *)earlier_actions;
    if (context->uc_link == mark)
        return false;
    struct sigaction action = earlier_actions[number];
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        earlier_actions[number].sa_handler = SIG_DFL;
    context->uc_link = mark;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
    context->uc_link = NULL;
    if (turn_is_taken(&dying)) /* it passed the signal back, and the end is arranged */
        return true;

    /* If it only restored the default, a fault that it did not mend comes back to us. */
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        take_over(number);
    sigset_t pending;
    return is_function(&earlier_actions[number]) || sigpending(&pending) != 0 ||
           !sigismember(&pending, number);
}

static bool is_survived(int number, siginfo_t *info, ucontext_t *context)
{
    const struct sigaction *earlier = &earlier_actions[number];
    bool is_handled = is_function(earlier) ? call_earlier_handler(number, info, context)
                                           : earlier->sa_handler == SIG_IGN && info->si_code <= 0;
    return is_handled && !(number == SIGABRT && is_inside_abort(context));
}

static bool will_recur(int number, const siginfo_t *info)
{
    /* The report's own memory may have been mapped just where there was none. */
    if (number == SIGSEGV && info->si_code == SEGV_MAPERR)
        return !self_can_read((uintptr_t)info->si_addr, 1);
    return info->si_code > 0 && signal_is_fault(number) && number != SIGTRAP;
}

/* The signal arrives when the handler returns, so a core dump has the registers of the crash. */
static void arrange_death(int number, const siginfo_t *info, ucontext_t *context)
{
    signal(number, SIG_DFL);
    /* The first process of a namespace dies only of faults that the CPU raises, not of any sent. */
    if (getpid() == 1 && !will_recur(number, info))
        _exit(EXIT_SIGNALLED + number);
    signal_send_again(number, info);
    if (context) {
        sigdelset(&context->uc_sigmask, number);
    } else {
        sigset_t only = signal_set_of(number);
        pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    }
}

static NEVER_INLINE void report_and_die(int number, const siginfo_t *info, ucontext_t *context)
{
    block_all_signals(NULL);
    turn_take(&dying);
    void *reserved = atomic_exchange(&reserve, NULL);
    if (reserved)
        munmap(reserved, RESERVE_SIZE);
    free_some_descriptors(&settings->options);
    struct frame frame;
    if (context)
        self_frame_of_context(&frame, context);
    else
        self_capture_caller(&frame);
    crash_report(&frame, info, &settings->options);
    arrange_death(number, info, context);
}

static void on_crash(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    /* A later handler that passes the signal on to us may have no details to give. */
    if (!info || !context)
        report_and_die(number, &(siginfo_t){.si_signo = number}, NULL);
    else if (!is_survived(number, info, context))
        report_and_die(number, info, context);
    errno = saved_errno;
}

/* Without us the process would be dead by now, so no other thread may end it with exit. */
__attribute__((destructor)) static void await_death(void)
{
    turn_await_end(&dying);
}

static const struct settings *copy_settings(const clew_crash_options *options)
{
    struct settings *copy = ARENA_NEW_OWNER(struct settings, arena);
    if (!copy || !options)
        return copy;
    copy->options = *options;
    copy->options.path = arena_strdup(&copy->arena, options->path);
    copy->options.files = &copy->files;
    if (options_copy(&copy->files, options->files, &copy->arena))
        return copy;
    arena_release(&copy->arena);
    return NULL;
}

bool clew_crash_install(const clew_crash_options *options, clew_error *error)
{
    if (!clew_crash_prepare_thread(error))
        return false;
    const struct settings *copy = guard_prepare() ? copy_settings(options) : NULL;
    if (!copy)
        return fail_no_memory(error);
    turn_take(&installing);
    settings = copy;
    if (!reserve) {
        void *pages = mmap(NULL, RESERVE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        reserve = pages == MAP_FAILED ? NULL : pages;
    }
    bool is_installed = true;
    for (size_t i = 0; is_installed && i < COUNT_OF(crash_signals); i++)
        is_installed = take_over(crash_signals[i]) || fail_errno(error, "cannot handle a signal");
    turn_end(&installing);
    return is_installed;
}
