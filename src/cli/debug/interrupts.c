#include "cli/debug/interrupts.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "cli/debug/say.h"

static clew_debugger *_Atomic woken;
static atomic_int ending_signal;
static atomic_bool is_ending;
static atomic_bool has_come[NSIG];

static void end(void)
{
    is_ending = true;
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nowhere, fd);
    close(nowhere);
    if (woken)
        clew_debugger_wake(woken);
}

static void on_ending_signal(int number)
{
    int saved = errno;
    ending_signal = number;
    end();
    errno = saved;
}

static void on_passing_signal(int number)
{
    int saved = errno;
    has_come[number] = true;
    if (number == SIGINT && woken)
        clew_debugger_wake(woken);
    errno = saved;
}

/* One that is ignored stays so, for the sake of nohup and of the program, which inherits that. */
static void catch_signal(int number, void (*handler)(int), int flags)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

void interrupts_start(clew_debugger *debugger)
{
    woken = debugger;
    for (int number = 1; number < NSIG; number++) {
        if (number != SIGINT && clew_debugger_should_catch(number))
            catch_signal(number, on_ending_signal, 0);
    }
    catch_signal(SIGINT, on_passing_signal, SA_RESTART);
    catch_signal(SIGCONT, on_passing_signal, SA_RESTART);
    catch_signal(SIGWINCH, on_passing_signal, SA_RESTART);
}

void interrupts_stop(void)
{
    woken = NULL;
}

bool must_end(void)
{
    return is_ending;
}

void end_for_output(int system_error)
{
    if (system_error != EPIPE)
        complain("cannot write the output: %s", strerror(system_error));
    end();
}

void check_output(void)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    if (poll(&output, 1, 0) == 1)
        end();
}

void die_if_told(void)
{
    if (ending_signal) {
        signal(ending_signal, SIG_DFL);
        raise(ending_signal);
    }
}

bool has_signal(int number)
{
    return has_come[number];
}

bool take_signal(int number)
{
    return atomic_exchange(&has_come[number], false);
}

bool is_cancelled(void)
{
    return is_ending || (take_signal(SIGINT) && !fail("Quit"));
}

/* Unlike read, this returns for each signal, and misses none that comes just before it. */
static bool await_input(void)
{
    sigset_t all, usual;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    struct pollfd streams[] = {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = STDOUT_FILENO}};
    bool is_ready = !has_come[SIGINT] && ppoll(streams, 2, NULL, &usual) > 0;
    sigprocmask(SIG_SETMASK, &usual, NULL);
    if (streams[1].revents)
        end();
    return is_ready;
}

int read_input_byte(void)
{
    if (!await_input())
        return INPUT_INTERRUPTED;
    unsigned char byte;
    ssize_t size = read(STDIN_FILENO, &byte, 1);
    if (size < 0 && (errno == EINTR || errno == EAGAIN))
        return INPUT_INTERRUPTED;
    return size == 1 ? byte : INPUT_ENDED;
}
