#include "target/process/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/error.h"
#include "target/process/traceable.h"

const char privileges_reason[] = "a traced program would not get its set-uid privileges";

static _Noreturn void become_program(int channel, char *const *argv,
                                     const struct inherited_signals *signals)
{
    char go;
    if (read(channel, &go, 1) == 1) {
        sigaction(SIGCHLD, &signals->on_child, NULL);
        sigprocmask(SIG_SETMASK, &signals->blocked, NULL);
        execvp(argv[0], argv);
        int failure = errno;
        (void)!write(channel, &failure, sizeof failure);
    }
    _exit(127);
}

bool launch_start(struct launch *launch, char *const *argv, const struct inherited_signals *signals,
                  clew_error *error)
{
    /* One way it tells the child that it is traced; the other way, why exec failed. */
    int channel[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0)
        return fail_errno(error, "cannot start a process");
    *launch = (struct launch){.pid = fork(), .channel = channel[0]};
    if (launch->pid == 0) {
        close(channel[0]);
        become_program(channel[1], argv, signals);
    }
    if (launch->pid < 0) {
        fail_errno(error, "cannot start a process");
        close(channel[0]);
        close(channel[1]);
        return false;
    }
    close(channel[1]);

    const long options =
        PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL;
    if (command_gains_privileges(argv[0]))
        launch->untraced_because = privileges_reason;
    else if (ptrace(PTRACE_SEIZE, launch->pid, NULL, options) != 0)
        launch->untraced_because = "ptrace is not allowed here, or another tracer has it";
    send(launch->channel, "", 1, MSG_NOSIGNAL);
    return true;
}

bool launch_finish(struct launch *launch, const char *command, clew_error *error)
{
    clew_error failure = {.status = CLEW_ERROR_SYSTEM, .what = "cannot run", .path = command};
    ssize_t size = recv(launch->channel, &failure.system_error, sizeof(int), MSG_DONTWAIT);
    close(launch->channel);
    return size <= 0 || fail_with(error, failure);
}
