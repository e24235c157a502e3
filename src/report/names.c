#include "report/names.h"

#include <clew/report.h>
#include <signal.h>
#include <sys/syscall.h>

#include "target/signals.h"

/* No mapping may be this low, by the kernel's default. */
#define NULL_PAGES_END 65536

const char *clew_signal_name(int number)
{
#define NAMED(signal) [signal] = #signal
    static const char *const names[] = {
        NAMED(SIGHUP),    NAMED(SIGINT),   NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP),
        NAMED(SIGABRT),   NAMED(SIGBUS),   NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1),
        NAMED(SIGSEGV),   NAMED(SIGUSR2),  NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM),
        NAMED(SIGCHLD),   NAMED(SIGCONT),  NAMED(SIGSTOP), NAMED(SIGTSTP), NAMED(SIGTTIN),
        NAMED(SIGTTOU),   NAMED(SIGURG),   NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGVTALRM),
        NAMED(SIGPROF),   NAMED(SIGWINCH), NAMED(SIGIO),   NAMED(SIGPWR),  NAMED(SIGSYS),
        NAMED(SIGSTKFLT),
    };
#undef NAMED
    return (size_t)number < COUNT_OF(names) ? names[number] : NULL;
}

void write_signal_name(struct writer *writer, int number)
{
    if (clew_signal_name(number)) {
        write_string(writer, clew_signal_name(number));
    } else {
        write_string(writer, "SIG");
        write_signed(writer, number);
    }
}

const char *signal_cause(const clew_signal *signal)
{
    static const struct {
        int number;
        int code;
        const char *cause;
    } causes[] = {
        {SIGSEGV, SEGV_MAPERR, "address not mapped"},
        {SIGSEGV, SEGV_ACCERR, "access not permitted"},
        {SIGSEGV, SEGV_PKUERR, "access denied by a protection key"},
        {SIGSEGV, SI_KERNEL, "protection fault, as from a wild or misaligned pointer"},
        {SIGBUS, BUS_ADRALN, "misaligned address"},
        {SIGBUS, BUS_ADRERR, "no memory behind the address, as past the end of a mapped file"},
        {SIGBUS, BUS_OBJERR, "hardware error"},
        {SIGBUS, BUS_MCEERR_AR, "hardware memory error"},
        {SIGBUS, SI_KERNEL, "stack fault, as from a wild frame pointer"},
        {SIGILL, ILL_ILLOPC, "illegal instruction"},
        {SIGILL, ILL_ILLOPN, "illegal instruction"},
        {SIGILL, ILL_PRVOPC, "privileged instruction"},
        {SIGFPE, FPE_INTDIV, "integer division by zero, or overflow in a division"},
        {SIGFPE, FPE_INTOVF, "integer overflow"},
        {SIGFPE, FPE_FLTDIV, "floating-point division by zero"},
        {SIGFPE, FPE_FLTOVF, "floating-point overflow"},
        {SIGFPE, FPE_FLTUND, "floating-point underflow"},
        {SIGFPE, FPE_FLTRES, "inexact floating-point result"},
        {SIGFPE, FPE_FLTINV, "invalid floating-point operation"},
        {SIGTRAP, TRAP_BRKPT, "breakpoint instruction"},
        {SIGTRAP, SI_KERNEL, "breakpoint instruction"},
        {SIGSYS, SECCOMP_CODE, "system call forbidden by seccomp"},
        {SIGXCPU, SI_KERNEL, "CPU time limit exceeded"},
        {SIGALRM, SI_KERNEL, "timer expired"},
    };
    if (signal->is_stack_overflow)
        return "stack overflow";
    if (signal->number == SIGSEGV && signal->has_address && signal->address < NULL_PAGES_END)
        return "null pointer, address not mapped";
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (causes[i].number == signal->number && causes[i].code == signal->code)
            return causes[i].cause;
    }
    return signal->number == SIGABRT   ? "aborted"
           : signal->number == SIGXFSZ ? "file size limit exceeded"
                                       : NULL;
}

const char *thread_state_name(char state)
{
    switch (state) {
    case 'R':
        return "running";
    case 'S':
        return "sleeping";
    case 'D':
        return "uninterruptible";
    case 'T':
        return "stopped";
    case 't':
        return "traced";
    default:
        return NULL;
    }
}

const char *system_call_name(long number)
{
    /* Made by the build from the host's <sys/syscall.h>. */
#define SYSTEM_CALL(name) [__NR_##name] = #name,
    static const char names[][32] = {
#include "system_calls.inc"
    };
#undef SYSTEM_CALL
    return (size_t)number < COUNT_OF(names) && names[number][0] ? names[number] : NULL;
}

const char *end_description(clew_end end)
{
    switch (end) {
    case CLEW_END_NO_UNWIND_INFO:
        return "the last frame has no unwind info, and no caller could be guessed";
    case CLEW_END_BAD_UNWIND_INFO:
        return "the last frame's unwind info is damaged";
    case CLEW_END_UNREADABLE_MEMORY:
        return "the stack cannot be read past here, and may be corrupt";
    case CLEW_END_UNKNOWN_REGISTER:
        return "the next frame depends on a register whose value is not known";
    case CLEW_END_NULL_RETURN_ADDRESS:
        return "the next return address is null";
    case CLEW_END_NO_PROGRESS:
        return "the frames lead back to themselves";
    case CLEW_END_TOO_DEEP:
        return "the stack is too deep to follow further";
    case CLEW_END_RUNNING:
        return "the thread was running, and its stack cannot be read unless it stops";
    case CLEW_END_STACK_COPY:
        return "the copy of the stack ends here";
    case CLEW_END_OTHER_STACK:
        return "Go switched stacks here, and the other one cannot be found";
    default:
        return NULL;
    }
}
