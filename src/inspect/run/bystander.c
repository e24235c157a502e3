#include "inspect/run/bystander.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "target/proc.h"
#include "target/signals.h"

/* A service manager signals the processes of a group one by one. */
#define STRAGGLER_NANOSECONDS 2000000
#define WATCH_INTERVAL_MILLISECONDS 50

struct request {
    int signal;      /* to ask about, or 0 */
    int stopped_pid; /* to watch, or 0 */
};

static bool take_signal(int number)
{
    sigset_t only = signal_set_of(number);
    return sigtimedwait(&only, NULL, &(struct timespec){.tv_nsec = STRAGGLER_NANOSECONDS}) ==
           number;
}

/* A traced process cannot take its SIGCONT until its tracer runs. */
static bool stays_stopped(int pid)
{
    struct arena arena = {0};
    struct vector listed = vector_in(&arena);
    proc_list_threads(pid, &listed);
    clew_thread thread = {.id = listed.count ? ((const int *)listed.items)[listed.count - 1] : pid};
    bool is_stopped =
        proc_read_state(pid, &thread, &arena) && (thread.state == 't' || thread.state == 'T');
    arena_release(&arena);
    return is_stopped && !proc_signal_is_pending(pid, SIGCONT);
}

static _Noreturn void stand_by(int channel)
{
    /* So that `pkill clew` does not pass for a signal to the group. */
    prctl(PR_SET_NAME, "bystander");
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
    for (struct request request = {0};;) {
        struct pollfd ready = {.fd = channel, .events = POLLIN};
        if (poll(&ready, 1, request.stopped_pid ? WATCH_INTERVAL_MILLISECONDS : -1) <= 0) {
            if (request.stopped_pid && !stays_stopped(request.stopped_pid))
                kill(getppid(), SIGCONT);
            continue;
        }
        if (read(channel, &request, sizeof request) != sizeof request)
            _exit(0);
        bool has_it = request.signal && take_signal(request.signal);
        if (request.signal)
            send(channel, &has_it, sizeof has_it, MSG_NOSIGNAL);
    }
}

struct bystander bystander_start(void)
{
    int channel[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) != 0)
        return (struct bystander){0};
    int pid = fork();
    if (pid == 0) {
        close(channel[0]);
        proc_close_inherited(-1);
        stand_by(channel[1]);
    }
    close(channel[1]);
    if (pid < 0)
        close(channel[0]);
    return (struct bystander){pid > 0 ? pid : 0, channel[0]};
}

bool bystander_also_got(const struct bystander *bystander, int number)
{
    struct request request = {.signal = number};
    bool has_it = false;
    struct pollfd ready = {.fd = bystander->channel, .events = POLLIN};
    if (!bystander->pid || send(bystander->channel, &request, sizeof request, MSG_NOSIGNAL) <= 0)
        return false;
    /* SIGSTOP for the group stops it too, and we may have been continued alone. */
    while (poll(&ready, 1, 10 * WATCH_INTERVAL_MILLISECONDS) == 0)
        kill(bystander->pid, SIGCONT);
    return read(bystander->channel, &has_it, sizeof has_it) > 0 && has_it;
}

void bystander_watch_stopped(const struct bystander *bystander, int pid)
{
    struct request request = {.stopped_pid = pid};
    if (bystander->pid)
        send(bystander->channel, &request, sizeof request, MSG_NOSIGNAL);
}

void bystander_end(struct bystander *bystander)
{
    if (!bystander->pid)
        return;
    close(bystander->channel);
    kill(bystander->pid, SIGKILL);
    waitpid(bystander->pid, NULL, 0);
}
