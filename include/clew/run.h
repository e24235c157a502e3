/* Running a program, to have its stacks if it crashes. */
#ifndef CLEW_RUN_H
#define CLEW_RUN_H

#include <clew/stacks.h>

#ifdef __cplusplus
extern "C" {
#endif

/* SIGHUP, SIGINT, SIGPIPE and SIGTERM, to die of which is no crash. Thread-safe and signal-safe. */
CLEW_API bool clew_signal_asks_to_end(int number);

/* Any of them may be NULL. */
typedef struct clew_run_callbacks {
    /*
     * A signal that does not merely ask it to end is killing the program. The guilty thread is
     * first. `stacks` lasts for the call, and is NULL, with `error` set, if they could not be had.
     */
    void (*crashed)(void *context, const clew_stacks *stacks, const clew_error *error);

    /* The program goes on untraced, since tracing was refused or would have changed it. */
    void (*untraced)(void *context, const char *reason);

    void *context;
    uint64_t reserved[4];
} clew_run_callbacks;

/* These go with the flags of clew_symbolize. */
enum {
    /* Once the program has them, close our copies of the descriptors that it inherits, all but
     * stderr, so that the other end of a pipe sees the program close it. */
    CLEW_HAND_OVER_DESCRIPTORS = 1 << 20,
};

/*
 * Runs `argv`, found through PATH, with the caller's descriptors, environment and signal settings,
 * and stores its status as waitpid gives it. False if it could not be started. Processes that the
 * program starts are not traced.
 *
 * The caller stands in for the program meanwhile: signals sent to it are passed on, it stops when
 * the program does, and if it is killed so is the program. So it should have no other threads and
 * no other children; the call starts a second child as a helper. Not signal-safe.
 */
CLEW_API bool clew_run(char *const *argv, const clew_run_callbacks *callbacks, unsigned flags,
                       const clew_options *options, int *status, clew_error *error);

#ifdef __cplusplus
}
#endif

#endif
