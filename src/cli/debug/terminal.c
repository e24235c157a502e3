#include "cli/debug/terminal.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static void save_modes(int fd, struct terminal_modes *saved)
{
    tcgetattr(fd, &saved->modes);
    saved->file_flags = fcntl(fd, F_GETFL);
}

static void hand_over(int fd, int group, const struct terminal_modes *saved)
{
    /* From the background these calls would suspend us. */
    sigset_t suspending, usual;
    sigemptyset(&suspending);
    sigaddset(&suspending, SIGTTOU);
    sigprocmask(SIG_BLOCK, &suspending, &usual);
    tcsetattr(fd, TCSANOW, &saved->modes);
    fcntl(fd, F_SETFL, saved->file_flags);
    tcsetpgrp(fd, group);
    sigprocmask(SIG_SETMASK, &usual, NULL);
}

void terminal_open(struct terminal *terminal)
{
    bool is_ours = tcgetpgrp(STDIN_FILENO) > 0;
    *terminal = (struct terminal){.fd = is_ours ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : -1};
    int controlling = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    terminal->exists = is_ours || controlling >= 0;
    if (controlling >= 0)
        close(controlling);
    if (is_ours)
        save_modes(terminal->fd, &terminal->ours);
}

void terminal_close(struct terminal *terminal)
{
    if (terminal->fd < 0)
        return;
    /* If we were told to end while a line was being edited, its modes are still set. */
    if (terminal->is_lent || tcgetpgrp(terminal->fd) == getpgrp())
        hand_over(terminal->fd, getpgrp(), &terminal->ours);
    close(terminal->fd);
}

void terminal_lend(struct terminal *terminal, int group)
{
    if (terminal->fd < 0 || group <= 0 || tcgetpgrp(terminal->fd) != getpgrp())
        return;
    save_modes(terminal->fd, &terminal->ours);
    hand_over(terminal->fd, group,
              group == terminal->program_group ? &terminal->programs : &terminal->ours);
    terminal->program_group = group;
    terminal->is_lent = true;
}

void terminal_take_back(struct terminal *terminal)
{
    if (!terminal->is_lent)
        return;
    save_modes(terminal->fd, &terminal->programs);
    hand_over(terminal->fd, getpgrp(), &terminal->ours);
    terminal->is_lent = false;
}
