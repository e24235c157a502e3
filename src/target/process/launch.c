#include "target/process/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/path.h"
#include "target/process/traceable.h"

const char privileges_reason[] = "a traced program would not get its set-uid privileges";

const char *find_command(const char *command, struct arena *arena)
{
    if (strchr(command, '/'))
        return command;
    const char *folders = getenv("PATH");
    for (const char *next = folders ? folders : "/bin:/usr/bin"; next;) {
        size_t size = strcspn(next, ":");
        const char *folder = arena_string(arena, (struct span){(const uint8_t *)next, size});
        const char *path = PATH_JOIN(arena, folder, command);
        struct stat status;
        if (path && access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return path;
        next = next[size] ? next + size + 1 : NULL;
    }
    return NULL;
}

/* As a shell tells. The head of an ELF file has a NUL too. */
static bool is_binary(const char *path)
{
    char start[80];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    size_t size = fd < 0 ? 0 : file_read_at(fd, start, sizeof start, 0);
    if (fd >= 0)
        close(fd);
    const char *line_end = memchr(start, '\n', size);
    return memchr(start, '\0', line_end ? (size_t)(line_end - start) : size) != NULL;
}

/* execvp knows why a command is not found, and gives a file that the kernel refuses to the shell.
 */
static void execute(const struct launch_plan *plan)
{
    if (plan->program && is_binary(plan->program))
        execv(plan->program, plan->argv);
    else
        execvp(plan->program ? plan->program : plan->argv[0], plan->argv);
}

static _Noreturn void become_program(int channel, const struct launch_plan *plan)
{
    char go;
    if (read(channel, &go, 1) == 1) {
        if (plan->signals.ignores_children)
            signal(SIGCHLD, SIG_IGN);
        sigprocmask(SIG_SETMASK, &plan->signals.blocked, NULL);
        if (!plan->prepare || plan->prepare(plan->context))
            execute(plan);
        int failure = errno;
        (void)!write(channel, &failure, sizeof failure);
    }
    _exit(127);
}

bool launch_start(struct launch *launch, const struct launch_plan *plan, clew_error *error)
{
    /* One way it tells the child that it is traced; the other way, why exec failed. */
    int channel[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0)
        return fail_errno(error, "cannot start a process");
    *launch = (struct launch){.pid = fork(), .channel = channel[0]};
    if (launch->pid == 0) {
        close(channel[0]);
        become_program(channel[1], plan);
    }
    if (launch->pid < 0) {
        fail_errno(error, "cannot start a process");
        close(channel[0]);
        close(channel[1]);
        return false;
    }
    close(channel[1]);

    if (plan->keeps_privileges && plan->program && program_gains_privileges(plan->program))
        launch->untraced_because = privileges_reason;
    else if (ptrace(PTRACE_SEIZE, launch->pid, NULL, plan->options) != 0)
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
