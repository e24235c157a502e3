#include "target/process/stops.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arch/host.h"

/* Older headers lack these. */
#define IO_URING_ENTER 426
#define EPOLL_PWAIT2 441
#define IO_URING_HAS_TIMEOUT 8 /* IORING_ENTER_EXT_ARG */

bool is_thread_of(int pid, int id)
{
    return syscall(SYS_tgkill, pid, id, 0) == 0 || errno != ESRCH;
}

enum news peek_at_news(int id)
{
    siginfo_t news = {0};
    if (waitid(P_PID, (id_t)id, &news, WEXITED | WNOHANG | WNOWAIT | __WALL | __WNOTHREAD) != 0)
        return NEWS_NOT_OURS;
    return news.si_pid ? NEWS_SOME : NEWS_NONE;
}

/* SIGKILL moves a thread on to its last stop, whose message is an exit status. */
int new_child_of(int thread_id, int event)
{
    unsigned long message;
    siginfo_t stop;
    bool is_still_there = ptrace(PTRACE_GETEVENTMSG, thread_id, NULL, &message) == 0 &&
                          ptrace(PTRACE_GETSIGINFO, thread_id, NULL, &stop) == 0 &&
                          stop.si_code >> 8 == event;
    return is_still_there ? (int)message : 0;
}

void release_at_next_stop(int id)
{
    for (;;) {
        int status;
        int found = waitpid(id, &status, __WALL);
        if (found < 0 && errno == EINTR)
            continue;
        if (found < 0 || !WIFSTOPPED(status) ||
            ptrace(PTRACE_DETACH, id, NULL, status >> 16 ? 0L : (long)WSTOPSIG(status)) == 0)
            return;
    }
}

/* Whether a socket has a timeout cannot be seen from outside, nor how much has been copied. */
bool is_fragile_call(long number)
{
    static const long calls[] = {
#ifdef SYS_epoll_wait
        SYS_epoll_wait,
#endif
        SYS_epoll_pwait,  EPOLL_PWAIT2,   SYS_rt_sigtimedwait, SYS_semop,   SYS_semtimedop,
        SYS_io_getevents, IO_URING_ENTER, SYS_accept,          SYS_accept4, SYS_connect,
        SYS_read,         SYS_readv,      SYS_recvfrom,        SYS_recvmsg, SYS_recvmmsg,
        SYS_write,        SYS_writev,     SYS_sendto,          SYS_sendmsg, SYS_sendmmsg,
        SYS_sendfile,     SYS_splice,
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i] == number)
            return true;
    }
    return false;
}

#if defined(__x86_64__)

static uint64_t argument(const uint64_t *words, size_t index)
{
    return words[HOST_ARCH->thread_status.words[HOST_ARCH->system_call_arguments[index]]];
}

static bool is_endless_wait(const uint64_t *words)
{
    switch (words[X86_64_SYSTEM_CALL_WORD]) {
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
        return (int)argument(words, 3) < 0;
    case EPOLL_PWAIT2:
    case SYS_semtimedop:
        return !argument(words, 3);
    case SYS_rt_sigtimedwait:
        return !argument(words, 2);
    case SYS_io_getevents:
        return !argument(words, 4);
    case IO_URING_ENTER: /* had it submitted anything, it would return how much */
        return !(argument(words, 3) & IO_URING_HAS_TIMEOUT);
    case SYS_semop:
        return true;
    default:
        return false;
    }
}

void resume_endless_wait(int thread_id)
{
    uint64_t words[2 * MOST_REGISTERS];
    struct iovec registers = {words, sizeof words};
    /* A 32-bit program has fewer bytes of registers, and other numbers for its calls. */
    if (ptrace(PTRACE_GETREGSET, thread_id, NT_PRSTATUS, &registers) == 0 &&
        registers.iov_len >= HOST_ARCH->thread_status.word_count * sizeof *words &&
        (int64_t)words[X86_64_RESULT_WORD] == -EINTR && is_endless_wait(words))
        ptrace(PTRACE_POKEUSER, thread_id, X86_64_RESULT_WORD * sizeof *words,
               (long)RESTART_UNLESS_HANDLED);
}

#else

/* AArch64 has written the result over the call's first argument. */
void resume_endless_wait(int thread_id)
{
    (void)thread_id;
}

#endif
