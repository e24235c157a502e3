#include "debugger/signals.h"

#include "debugger/libraries.h"
#include "target/proc.h"
#include "target/signals.h"

#define SIGNAL_IS_CHOSEN (1U << 7)
#define FIRST_REAL_TIME_SIGNAL 32

static bool is_go_program(const struct clew_debugger *debugger)
{
    return debugger->libraries && debugger->libraries->is_go;
}

static bool is_routine(const struct clew_debugger *debugger, int number)
{
    switch (number) {
    case SIGALRM:
    case SIGVTALRM:
    case SIGPROF:
    case SIGCHLD:
    case SIGWINCH:
    case SIGIO:
    case SIGURG:
    case SIGCONT:
    case FIRST_REAL_TIME_SIGNAL: /* libc's, for pthread_cancel and setuid */
    case FIRST_REAL_TIME_SIGNAL + 1:
        return true;
    case SIGSEGV:
    case SIGBUS:
    case SIGFPE:
    case SIGPIPE:
        return is_go_program(debugger);
    default:
        return false;
    }
}

unsigned clew_debugger_signal_handling(const clew_debugger *debugger, int number)
{
    if (number < 1 || number > SIGNAL_COUNT)
        return 0;
    unsigned chosen = debugger->signal_handling[number];
    if (chosen)
        return chosen & ~SIGNAL_IS_CHOSEN;
    return CLEW_SIGNAL_IS_PASSED | (is_routine(debugger, number) ? 0 : CLEW_SIGNAL_STOPS);
}

bool clew_debugger_handle_signal(clew_debugger *debugger, int number, unsigned handling,
                                 clew_error *error)
{
    if (number < 1 || number > SIGNAL_COUNT)
        return fail(error, CLEW_ERROR_ARGUMENT, "there is no such signal");
    unsigned chosen = SIGNAL_IS_CHOSEN | (handling & (CLEW_SIGNAL_STOPS | CLEW_SIGNAL_IS_PASSED));
    debugger->signal_handling[number] = handling & CLEW_SIGNAL_AS_AT_FIRST ? 0 : (uint8_t)chosen;
    return true;
}

bool clew_debugger_should_catch(int number)
{
    struct sigaction action;
    return signal_kills(number) && !signal_is_fault(number) && number != SIGABRT &&
           number != SIGSYS && number != SIGKILL && sigaction(number, NULL, &action) == 0 &&
           action.sa_handler == SIG_DFL;
}

/* A signal that only asks for a stop, or for a debugger, has been answered by our stop. */
static bool is_spent_by_stop(const struct clew_debugger *debugger,
                             const struct traced_thread *thread)
{
    int number = thread->signal.si_signo;
    if (number == SIGTRAP && is_go_program(debugger))
        return true;
    return (number == SIGTRAP || signal_stops(number)) &&
           proc_signal_action(debugger->tracee.pid, thread->id, number) != SIGNAL_IS_HANDLED;
}

clew_stop_reason judge_signal(struct clew_debugger *debugger, struct traced_thread *thread)
{
    int number = thread->signal.si_signo;
    unsigned handling = clew_debugger_signal_handling(debugger, number);
    if (number == SIGINT && thread->signal.si_code == SI_KERNEL &&
        !debugger->signal_handling[SIGINT]) {
        thread->signal.si_signo = 0;
        return CLEW_STOP_INTERRUPTED;
    }
    if (!(handling & CLEW_SIGNAL_STOPS)) {
        thread->signal.si_signo = handling & CLEW_SIGNAL_IS_PASSED ? number : 0;
        return CLEW_STOP_NONE;
    }
    if (is_spent_by_stop(debugger, thread)) {
        thread->signal.si_signo = 0;
        if (number == SIGTRAP && thread->signal.si_code == TRAP_BRKPT &&
            !HOST_INSTRUCTIONS->trap_advance)
            thread_set_pc(thread, thread_pc(thread) + HOST_INSTRUCTIONS->trap_size);
    }
    return CLEW_STOP_SIGNAL;
}

void signals_settle(struct clew_debugger *debugger)
{
    for (struct traced_thread *thread = debugger->tracee.idle.first; thread;
         thread = thread->next) {
        if (!(clew_debugger_signal_handling(debugger, thread->signal.si_signo) &
              CLEW_SIGNAL_IS_PASSED))
            thread->signal.si_signo = 0;
    }
}
