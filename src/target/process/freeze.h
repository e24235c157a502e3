/*
 * Holding all threads of a process still, with ptrace.
 *
 * Threads are seized and interrupted, never sent SIGSTOP, and their stops are polled for, never
 * waited for. So a signal that was about to be delivered stays pending even if we are killed, a
 * process that was stopped stays stopped, and the exit status of our own child is not taken.
 */
#pragma once

#include "base/table.h"
#include "target/target.h"

struct held_thread {
    clew_thread thread;
    bool is_gone;
    bool is_seized;    /* by freeze_stop, which must let it go */
    bool is_asleep;    /* /proc gave a frame */
    bool is_spared;    /* it sleeps in a call that a stop would harm, and is left alone */
    bool is_awaited;   /* it has just been asked to stop */
    uint64_t switches; /* how often one that is spared had left the CPU when its frame was read */
    struct frame frame;
    struct span register_sets[3]; /* once it has stopped: general, floating-point, thread pointer */
    struct held_thread *next;
};

struct freeze {
    int pid;
    bool traces_already; /* the calling thread is the tracer of every thread */
    struct arena arena;
    struct held_thread *first; /* in the order that /proc lists them */
    struct held_thread **last;
    struct table by_id;
};

/* Finds the threads, and notes what each is doing. End with freeze_free, whatever it returns. */
bool freeze_list(struct freeze *freeze, int pid, clew_error *error);

/* The id of a thread that is alive, a stopped one if there is any; else 0. */
int freeze_live_thread(const struct freeze *freeze);

/* Looks again at a thread that has not been asked to stop, and decides whether to spare it. */
void freeze_try_to_spare(struct freeze *freeze, struct held_thread *held);

/* Whether a thread that is spared has run since its frame was read. */
bool freeze_has_woken(struct freeze *freeze, const struct held_thread *held);

/* Whether the threads that were stopped have been killed since. */
bool freeze_has_lost_threads(struct freeze *freeze);

/*
 * Stops those that are not spared, and any new ones. A thread that does not stop in a bounded time
 * is left as it is. It may be called again.
 */
bool freeze_stop(struct freeze *freeze, clew_error *error);

/*
 * The process as a target, which `freeze` must outlive, with the thread that has `signal` first.
 * `kind` takes its registers from freeze_register_set. NULL on failure.
 */
struct clew_target *freeze_target(struct freeze *freeze, const struct target_kind *kind,
                                  int guilty_tid, const clew_signal *signal,
                                  const clew_options *options, clew_error *error);
void freeze_add_threads(const struct freeze *freeze, struct clew_target *target, int guilty_tid,
                        const clew_signal *signal);
struct span freeze_register_set(struct clew_target *target, int thread_id, unsigned note_type);

/* Lets go of the stopped threads that it seized. The others go when the calling thread exits. */
void freeze_release(struct freeze *freeze);

void freeze_free(struct freeze *freeze);
