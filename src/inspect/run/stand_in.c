#include "inspect/run/stand_in.h"

#include <fcntl.h>
#include <unistd.h>

#include "target/signals.h"

/* Alone it would lead our group already, and its call of setpgid would have changed nothing. */
static bool has_split_our_group(const struct stand_in *stand_in)
{
    return getpgrp() == getpid() && getpgid(stand_in->pid) == stand_in->pid &&
           getsid(stand_in->pid) == getsid(0);
}

void stand_in_pass_on(const struct stand_in *stand_in, const siginfo_t *info)
{
    int number = info->si_signo;
    int sender = signal_was_sent(info) ? info->si_pid : 0;
    if (sender && (sender == getpid() || sender == stand_in->bystander.pid))
        return;
    if (bystander_also_got(&stand_in->bystander, number)) {
        if (has_split_our_group(stand_in))
            killpg(stand_in->pid, number);
        return;
    }
    /* A program may tell its parent that it is ready. */
    int receiver = sender == stand_in->pid ? getppid() : stand_in->pid;
    if (receiver && info->si_code == SI_QUEUE)
        sigqueue(receiver, number, info->si_value);
    else if (receiver)
        kill(receiver, number);
}

static bool hand_over_terminal(const struct stand_in *stand_in)
{
    int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (terminal < 0)
        return false;
    bool is_handed = tcgetpgrp(terminal) == getpgrp() && tcsetpgrp(terminal, stand_in->pid) == 0;
    close(terminal);
    return is_handed;
}

void stand_in_stop(const struct stand_in *stand_in, int number)
{
    if ((number == SIGTTIN || number == SIGTTOU) && has_split_our_group(stand_in) &&
        hand_over_terminal(stand_in)) {
        killpg(stand_in->pid, SIGCONT);
        return;
    }
    /* With nobody to wake us, a SIGCONT for the program alone would leave both stopped. */
    if (!stand_in->bystander.pid)
        return;
    bystander_watch_stopped(&stand_in->bystander, stand_in->pid);
    sigset_t only = signal_set_of(number);
    kill(getpid(), number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
    bystander_watch_stopped(&stand_in->bystander, 0);
}
