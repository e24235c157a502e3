/* What signals do by default, and what the kernel tells of one. */
#pragma once

#include <clew/stacks.h>
#include <signal.h>

#define SECCOMP_CODE 1 /* SYS_SECCOMP, which older headers lack */

static inline sigset_t signal_set_of(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static inline bool signal_stops(int number)
{
    return number == SIGSTOP || number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

static inline bool signal_kills(int number)
{
    return !signal_stops(number) && number != SIGCONT && number != SIGCHLD && number != SIGURG &&
           number != SIGWINCH;
}

static inline bool signal_is_fault(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGTRAP;
}

/* By kill, tgkill or sigqueue, and not by the kernel. */
static inline bool signal_was_sent(const siginfo_t *info)
{
    return info->si_code == SI_USER || info->si_code == SI_TKILL || info->si_code == SI_QUEUE;
}

static inline clew_signal signal_from_info(const siginfo_t *info)
{
    clew_signal signal = {.number = info->si_signo, .code = info->si_code};
    signal.sender = signal_was_sent(info) ? info->si_pid : 0;
    /* With SI_KERNEL, as for a pointer that is not canonical, the CPU has given no address. */
    signal.has_address =
        signal_is_fault(signal.number) && signal.code > 0 && signal.code != SI_KERNEL;
    signal.address = signal.has_address ? (uintptr_t)info->si_addr : 0;
    return signal;
}
