/*
 * A process under ptrace: its threads, their registers, and what has happened to them.
 *
 * A thread that stops is put in one of two queues: `eventful` if somebody must decide what comes of
 * it, else `idle`. Whoever takes it out of the first puts it in the second, and tracee_go empties
 * that. So a stop of all threads loses nothing: the others' events wait their turn.
 */
#pragma once

#include <signal.h>

#include "arch/host.h"
#include "arch/instructions.h"
#include "base/table.h"
#include "target/target.h"

#if defined(__x86_64__)
#define HOST_INSTRUCTIONS (&x86_64_instructions)
#else
#define HOST_INSTRUCTIONS (&aarch64_instructions)
#endif

enum event {
    EVENT_NONE,
    EVENT_TRAPPED, /* at one of our patches, where its pc now is */
    EVENT_STEPPED,
    EVENT_WATCHED,
    EVENT_SIGNAL,
    EVENT_VFORK,
    EVENT_EXEC,
};

#define SIGNAL_PATIENCE 8

/* See detours.h. All zeros for none. */
struct detour {
    struct range original; /* the instruction */
    struct range copy;
    bool is_system_call;
};

struct traced_thread {
    int id;
    char name[16]; /* when it was last shown */
    bool is_stopped;
    bool is_suspended; /* its stop is part of the process's, for SIGSTOP or its like */
    bool is_new;       /* it has not stopped yet, and lacks the process's debug registers */
    bool is_exiting;   /* it will not stop again */
    enum event event;
    struct thread_queue *queue; /* that it is in, or NULL */
    struct traced_thread *next;

    bool has_registers;
    bool has_changed_registers;
    uint64_t registers[2 * MOST_REGISTERS]; /* NT_PRSTATUS */
    size_t registers_size;

    siginfo_t signal;         /* that it is owed; si_signo is 0 for none */
    unsigned signal_patience; /* for how many more instructions it may be put off */
    bool is_masked;           /* meanwhile we block its other signals */
    uint64_t own_mask;

    bool is_stepping;
    uint64_t stepped_from; /* these two are trap_flag.h's */
    bool has_own_trap_flag;
    unsigned watch_hits;  /* a bit for each debug register */
    int child;            /* of EVENT_VFORK */
    uint64_t counted_pc;  /* its arrival here has been dealt with, so it may pass a patch */
    struct detour detour; /* by which it was last sent on */

    /* A handler has interrupted it at a patch that it was about to pass. */
    uint64_t interrupted_pc;
    uint64_t interrupted_sp;
    unsigned handler_patience; /* for how many more system calls we look out for its return */
};

struct thread_queue {
    struct traced_thread *first;
    struct traced_thread *last;
};

struct thread_entry {
    uint64_t id;
    struct traced_thread *thread;
};

#define MOST_WATCHES 4

/* What a debug register watches. */
struct watch_slot {
    uint64_t address;
    uint8_t size; /* 0 if it is free */
    bool sees_reads;
};

struct tracee {
    int pid;        /* 0 when there is none */
    bool is_joined; /* its parent is waiting to hear of its end */
    bool has_ended;
    int status;
    struct arena arena;
    struct vector threads; /* of struct thread_entry, sorted */
    size_t running_count;
    struct traced_thread *spare;
    struct thread_queue eventful;
    struct thread_queue idle;
    bool was_told_to_suspend; /* by a signal that we have passed since the user's last stop */
    bool may_have_made_calls; /* to the kernel, since the caller last cleared this */
    int borrower;             /* see lend_memory; 0 for none */
    bool is_quiet;            /* the last look for news found none */
    bool took_foreign_signal; /* a SIGCHLD that was about some other child */

    int memory;            /* /proc/PID/mem, which can write to code */
    struct vector patches; /* of struct patch_entry, sorted */
    struct patch *spare_patches;
    struct vector detour_areas; /* of struct detour_area */
    bool lacks_room;            /* some area is full */
    struct watch_slot watches[MOST_WATCHES];

    void (*thread_changed)(void *context, int thread_id, bool has_started);
    void *context;
};

/* For a process of which no thread is known yet. */
void tracee_begin(struct tracee *tracee, int pid);
void tracee_end(struct tracee *tracee);

/* It is taken to be running. NULL without memory. */
struct traced_thread *tracee_add_thread(struct tracee *tracee, int id);
void tracee_remove_thread(struct tracee *tracee, struct traced_thread *thread);

/* NULL if it is not ours, or past the last. */
struct traced_thread *tracee_thread(const struct tracee *tracee, int id);
struct traced_thread *tracee_thread_at(const struct tracee *tracee, size_t index);

/* One through which the process can be read; a stopped one if there is any. */
int tracee_live_thread(const struct tracee *tracee);

/* Counts it as stopped, or as running, and takes it out of its queue. */
void thread_set_stopped(struct tracee *tracee, struct traced_thread *thread, bool is_stopped);

/* Puts a stopped thread in the queue for that event. */
void thread_enqueue(struct tracee *tracee, struct traced_thread *thread, enum event event);

/* NULL if it is empty. */
struct traced_thread *queue_pop(struct thread_queue *queue);

/* Of a stopped thread. One that has been killed meanwhile has only zeros. */
uint64_t thread_word(struct traced_thread *thread, size_t index);
uint64_t thread_pc(struct traced_thread *thread);
uint64_t thread_sp(struct traced_thread *thread);
void thread_set_word(struct traced_thread *thread, size_t index, uint64_t value);
void thread_set_pc(struct traced_thread *thread, uint64_t pc);
void thread_set_slot(struct traced_thread *thread, unsigned slot, uint64_t value);
struct span thread_registers(struct traced_thread *thread);
void thread_frame(struct traced_thread *thread, struct frame *frame);

/* The number of the call, for a thread that has stopped in one. */
long thread_system_call(struct traced_thread *thread);

/* Whether the kernel will move its pc back, to make an interrupted system call again. */
bool thread_restarts_system_call(struct traced_thread *thread);

/* Whether it will do so whatever the signal's handler, as it does for fork and clone. */
bool thread_restarts_fork(struct traced_thread *thread);

/* For a thread whose pc the user has moved. */
void thread_cancel_restart(struct traced_thread *thread);

/* Gives the kernel what has been changed. */
bool thread_store_registers(struct traced_thread *thread);

/*
 * Resumes it by that request of ptrace's, with its signal if `delivers`. False if it has been
 * killed: its last stop and its end are still to be told.
 */
bool thread_resume(struct tracee *tracee, struct traced_thread *thread, int request, bool delivers);
