#include "crash/guard.h"

#include <errno.h>
#include <setjmp.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/time.h>

#include "arch/switch_stack.h"
#include "base/clock.h"
#include "base/number.h"
#include "base/turn.h"
#include "crash/stacks.h"
#include "target/self_snapshot.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

/* Memory is filled at a few megabytes in this time. */
#define MEMORY_CHECK_MILLISECONDS 2

#define NO_TIMER (-1)
#define NOTIFY_THREAD 4 /* SIGEV_THREAD_ID */

static const int borrowed_signals[] = {CRASH_SIGNALS, SIGALRM};

static struct {
    struct turn turn;
    _Atomic(uint8_t *) stacks; /* the session's, and above it one for the signals of its work */
    atomic_int thread_id;
    void (*session)(void *context);

    int timer;
    struct itimerval programs_alarm;
    struct limits limits;
    volatile sig_atomic_t is_working;
    sigjmp_buf escape;
} guard;

bool guard_prepare(void)
{
    const size_t size = REPORT_STACK_SIZE + SIGNAL_STACK_SIZE;
    uint8_t *none = NULL;
    uint8_t *stacks = guard.stacks ? NULL : stack_map(size);
    if (stacks && !atomic_compare_exchange_strong(&guard.stacks, &none, stacks))
        stack_unmap(stacks, size);
    return guard.stacks != NULL;
}

uint64_t guard_memory_in_use(void)
{
    /* "size resident shared ...", in pages. */
    struct arena arena = {0};
    const char *text = file_read_text(AT_FDCWD, "/proc/thread-self/statm", &arena);
    text = text ? text : "";
    parse_number(&text, 10);
    uint64_t resident = parse_number(&text, 10);
    uint64_t shared = parse_number(&text, 10);
    arena_release(&arena);
    return (resident - shared) * getauxval(AT_PAGESZ);
}

void signal_send_again(int number, const siginfo_t *info)
{
    /* qemu-user, which has no seccomp, would take a fault's details for a fault of its own. */
    bool keeps_details = info && prctl(PR_GET_SECCOMP) >= 0;
    if (!keeps_details ||
        syscall(SYS_rt_tgsigqueueinfo, getpid(), self_thread_id(), number, info) != 0)
        syscall(SYS_tgkill, getpid(), self_thread_id(), number);
}

static bool is_over_limit(void)
{
    return milliseconds_now() >= guard.limits.deadline ||
           (guard.limits.memory && guard_memory_in_use() > guard.limits.memory);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved_errno = errno;
    int guarded = guard.thread_id;
    if (guarded == self_thread_id()) {
        if (guard.is_working && (number != SIGALRM || is_over_limit()))
            siglongjmp(guard.escape, number == SIGALRM ? WORK_OVER_LIMIT : WORK_FAULTED);
    } else if (number == SIGALRM) {
        syscall(SYS_tgkill, getpid(), guarded, SIGALRM);
    } else {
        /* Another thread's fault goes to its proper handler, once that is back. */
        turn_await_end(&guard.turn);
        if (guard.turn.process && guard.turn.process != (unsigned)getpid())
            signal(number, SIG_DFL); /* we were forked meanwhile, so it never will be */
        signal_send_again(number, info);
    }
    errno = saved_errno;
}

/* The C library's call may allocate. A timer for one thread wakes no other from its sleep. */
static int create_timer(void)
{
    struct {
        uint64_t value;
        int signal, notify, thread_id, padding[11];
    } event = {.signal = SIGALRM, .notify = NOTIFY_THREAD, .thread_id = guard.thread_id};
    int timer;
    return syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0 ? timer : NO_TIMER;
}

/* 0 stops it. */
static void tick_every(uint64_t milliseconds)
{
    struct timespec period = timespec_of_milliseconds(milliseconds);
    struct timeval coarse = {period.tv_sec, period.tv_nsec / 1000};
    if (guard.timer != NO_TIMER)
        syscall(SYS_timer_settime, guard.timer, 0, &(struct itimerspec){period, period}, NULL);
    else
        setitimer(ITIMER_REAL, &(struct itimerval){coarse, coarse}, NULL);
}

static void let_in_borrowed_signals(void)
{
    sigset_t borrowed;
    sigemptyset(&borrowed);
    for (size_t i = 0; i < COUNT_OF(borrowed_signals); i++)
        sigaddset(&borrowed, borrowed_signals[i]);
    pthread_sigmask(SIG_UNBLOCK, &borrowed, NULL);
}

enum outcome guard_run(void (*work)(void *context), void *context, struct limits limits)
{
    uint64_t now = milliseconds_now();
    if (now >= limits.deadline)
        return WORK_OVER_LIMIT;
    guard.limits = limits;
    tick_every(limits.memory ? MEMORY_CHECK_MILLISECONDS : limits.deadline - now + 1);
    /* Signals that were pending are no fault of the work's. */
    let_in_borrowed_signals();
    volatile enum outcome outcome = WORK_OVER_LIMIT;
    switch (sigsetjmp(guard.escape, true)) {
    case WORK_DONE:
        guard.is_working = true;
        work(context);
        outcome = WORK_DONE;
        break;
    case WORK_FAULTED:
        outcome = WORK_FAULTED;
        break;
    default:
        break;
    }
    guard.is_working = false;
#ifdef __SANITIZE_ADDRESS__
    /* It does not know this stack, so the red zones of abandoned frames would stay. */
    ASAN_UNPOISON_MEMORY_REGION(guard.stacks, REPORT_STACK_SIZE);
#endif
    tick_every(0);
    block_all_signals(NULL);
    return outcome;
}

static void run_session(void *context)
{
    /* We may have come from the thread's signal stack, which another signal would overwrite. */
    stack_t own = {.ss_sp = guard.stacks + REPORT_STACK_SIZE, .ss_size = SIGNAL_STACK_SIZE};
    stack_t threads = {.ss_flags = SS_DISABLE};
    sigaltstack(&own, &threads);
    struct sigaction ours = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    struct sigaction programs[COUNT_OF(borrowed_signals)];
    sigfillset(&ours.sa_mask);
    for (size_t i = 0; i < COUNT_OF(borrowed_signals); i++)
        sigaction(borrowed_signals[i], &ours, &programs[i]);
    guard.timer = create_timer();
    if (guard.timer == NO_TIMER)
        getitimer(ITIMER_REAL, &guard.programs_alarm);

    guard.session(context);

    if (guard.timer != NO_TIMER)
        syscall(SYS_timer_delete, guard.timer);
    for (size_t i = 0; i < COUNT_OF(borrowed_signals); i++)
        sigaction(borrowed_signals[i], &programs[i], NULL);
    if (guard.timer == NO_TIMER)
        setitimer(ITIMER_REAL, &guard.programs_alarm, NULL);
    sigaltstack(&threads, NULL);
}

bool guard_session(void (*session)(void *context), void *context)
{
    if (guard.thread_id == self_thread_id() || !guard_prepare())
        return false;
    sigset_t before;
    block_all_signals(&before);
    turn_take(&guard.turn);
    guard.thread_id = self_thread_id();
    guard.session = session;
    host_call_on_stack(context, run_session, guard.stacks + REPORT_STACK_SIZE);
    guard.thread_id = 0;
    turn_end(&guard.turn);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return true;
}
