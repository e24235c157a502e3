/* Reports from inside a process: of its crash, or of the current stack. */
#ifndef CLEW_CRASH_H
#define CLEW_CRASH_H

#include <clew/report.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CLEW_CRASH_DEFAULT_TIMEOUT_MS 5000
#define CLEW_CRASH_DEFAULT_MEMORY_MB 1024

/* What the handler needs of a signal's stack, beside the kernel's frame, before it leaves it. */
#define CLEW_CRASH_STACK_BYTES 6144

/* Start from all zeros, which are the defaults, as is a NULL pointer in place of the options. */
typedef struct clew_crash_options {
    unsigned style; /* as for clew_report; text on a terminal gets colour by itself */

    /* The report goes to the first of these three that is set, or else to stderr. */
    clew_write_function *sink; /* must be signal-safe; it has 1 MB of stack */
    void *context;
    const char *path; /* appended to; %p is the process id. If it cannot be opened, `fd` is used. */
    int fd;

    /*
     * Past either limit, the frames that are not yet symbolized are written raw, for clew resolve.
     * Writing may then take as long again, and at least a second.
     */
    unsigned timeout_ms;
    unsigned memory_mb;

    const clew_options *files; /* debuginfod is never asked */
    uint64_t reserved[4];
} clew_crash_options;

/*
 * Handles SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP and SIGSYS: reports the dying thread,
 * and lets the process die of its signal. A handler that was there before goes first, and if it
 * recovers nothing is written. The calling thread is prepared, as below.
 *
 * The options are copied, and a later call replaces them. Thread-safe; not signal-safe. The library
 * must not be unloaded afterwards.
 */
CLEW_API bool clew_crash_install(const clew_crash_options *options, clew_error *error);

/*
 * Gives the calling thread an alternate signal stack until it ends, unless it has one. Without one,
 * an overflow of the thread's stack kills the process with no report. Thread-safe; not
 * signal-safe.
 */
CLEW_API bool clew_crash_prepare_thread(clew_error *error);

/*
 * For a handler of your own: writes the report for its siginfo_t and ucontext_t, and returns
 * whether all of it went out. With both NULL it reports the caller's stack.
 *
 * Thread-safe and signal-safe, and keeps errno. It borrows SIGALRM and the signals above while it
 * runs: an alarm is lost, and a thread that faults waits. Work that is cut short is not freed.
 */
CLEW_API bool clew_crash_report(const void *siginfo, const void *ucontext,
                                const clew_crash_options *options);

/*
 * Prints the caller's stack as text, with no time limit and no change to any signal's handler.
 * Thread-safe and signal-safe, and keeps errno. False if it could not be made or written. From the
 * second call on, the files that it has read stay mapped, so that later calls are quick.
 */
CLEW_API bool clew_print_stack(int fd);

#ifdef __cplusplus
}
#endif

#endif
