/*
 * Run control: starting or joining a program, stopping it where it matters, and stepping.
 *
 * The kernel ties a traced program to one thread, so all calls on a debugger but
 * clew_debugger_interrupt and clew_debugger_wake must come from the thread that made it, and not
 * from a signal handler. Calls on a target follow <clew/target.h>. A program that has been resumed
 * gets past its signals, breakpoints and new threads only while that thread is in
 * clew_debugger_wait. A stop is of all threads. Calls that return false or NULL have set `error`,
 * and changed nothing.
 *
 * The debugger takes no exit status but its program's, and installs no handler. It sleeps on
 * SIGCHLD, and is quickest if that is not ignored and the caller's other threads block it.
 */
#ifndef CLEW_DEBUGGER_H
#define CLEW_DEBUGGER_H

#include <clew/value.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Code, as people name it. Start from all zeros, and set one of the four ways. */
typedef struct clew_place {
    /* `parse`, `Lexer::next`, `max` for every `max<T>`, `main.(*T).Run`. `file` may narrow it. */
    const char *function;
    const char *regex; /* POSIX extended, anywhere in a function's name */
    const char *file;  /* a path, or its last components */
    uint32_t line;     /* of `file`. One without code stands for the next that has some. */
    uint64_t address;
    uint64_t reserved[2];
} clew_place;

/* Where a place is in a target: after a function's prologue, and once for each inlined copy. */
typedef struct clew_site {
    uint64_t address;
    clew_module *module;  /* NULL if there is none at the address */
    const char *function; /* strings that are not known are NULL */
    const char *file;
    uint32_t line;
    uint32_t inline_depth; /* how many inlined calls at the address it is inside */
} clew_site;

/* It works on cores too. The sites belong to the target; there may be none. */
CLEW_API bool clew_target_find_sites(clew_target *target, const clew_place *place,
                                     const clew_site **sites, size_t *count, clew_error *error);

/* Where the user's own code starts: C's `main`, Rust's `crate::main` or Go's `main.main`. */
CLEW_API bool clew_target_find_main(clew_target *target, clew_site *site);

typedef enum clew_watch_kind {
    CLEW_WATCH_CHANGE,
    CLEW_WATCH_READ, /* where the CPU cannot tell, an access that changes nothing */
    CLEW_WATCH_ACCESS,
} clew_watch_kind;

/* What happens at a hit. Start from all zeros: always stop. */
typedef struct clew_trigger {
    const char *condition; /* an expression; a hit counts only if it is true */
    uint64_t ignore_count; /* so many more hits are counted, and do nothing else */
    uint64_t period;       /* if not 0, only hits whose count it divides do anything */
    uint64_t last_hit;     /* if not 0, later hits than this one do nothing */
    const char *message;   /* log this and go on. `{EXPRESSION}` is replaced, `{{` is a brace. */
    int thread_id;         /* if not 0, other threads do not hit it */
    bool asks;             /* `should_stop` has the last word */
    bool is_disabled;
    bool is_temporary;     /* deleted by its first stop */
    uint64_t goroutine_id; /* if not 0, only that goroutine hits it, on whichever thread */
    uint64_t reserved[1];
} clew_trigger;

/* It belongs to the debugger, which keeps it up to date, until it is deleted. */
typedef struct clew_breakpoint {
    int id; /* from 1 */
    clew_place place;
    const char *watched; /* the expression of a watchpoint, else NULL */
    clew_watch_kind watch_kind;
    clew_trigger trigger;
    uint64_t hit_count;     /* in this run */
    const clew_site *sites; /* none while it is pending, and for a watchpoint */
    size_t site_count;
} clew_breakpoint;

/* Any may be NULL. They are called from within the debugger's calls, and must not call it. */
typedef struct clew_debugger_callbacks {
    void (*log)(void *context, const clew_breakpoint *breakpoint, const char *message);
    /* A library came or went, and the breakpoint's sites with it. */
    void (*breakpoint_moved)(void *context, const clew_breakpoint *breakpoint);
    void (*thread_changed)(void *context, int thread_id, bool has_started);
    /* The process has become another program. Breakpoints are looked for in that. */
    void (*executed)(void *context, const char *program);
    /*
     * For each hit that would stop the program, if its trigger asks. With false the program goes
     * on, and so does a step. `frame` lasts for the call, and other threads may be running.
     */
    bool (*should_stop)(void *context, const clew_breakpoint *breakpoint, clew_frame *frame);
    /* As in clew_context, for conditions and messages. */
    clew_value *(*get_variable)(void *context, clew_target *target, const char *name);
    bool (*set_variable)(void *context, const char *name, clew_value *value);
    void *context;
    uint64_t reserved[4];
} clew_debugger_callbacks;

typedef struct clew_debugger clew_debugger;

/*
 * NULL on failure; free it with clew_debugger_free. Nothing is downloaded while a program waits:
 * only its own debug file, before it is joined.
 */
CLEW_API clew_debugger *clew_debugger_new(const clew_debugger_callbacks *callbacks,
                                          const clew_options *options, clew_error *error);

/* Kills a program that it launched, and detaches from one that it joined. Accepts NULL. */
CLEW_API void clew_debugger_free(clew_debugger *debugger);

/* Start from all zeros. */
typedef struct clew_launch {
    char *const *argv;         /* the program is found through PATH, before `folder` is entered */
    char *const *environment;  /* NULL for the caller's */
    const char *folder;        /* NULL for the caller's */
    const int *streams;        /* three descriptors for stdin, stdout and stderr; NULL for ours */
    bool has_own_group;        /* it leads a process group, to which a terminal can be handed */
    bool randomizes_addresses; /* else they are the same in each run, where the kernel allows */
    uint64_t reserved[4];
} clew_launch;

/*
 * Each leaves the program stopped; a launched one is at its first instruction, with no library
 * loaded; until it is resumed its pointers into itself are shown as the loader will relocate them.
 * Any earlier program is first ended as by clew_debugger_free. Breakpoints are kept.
 */
CLEW_API bool clew_debugger_launch(clew_debugger *debugger, const clew_launch *launch,
                                   clew_error *error);
CLEW_API bool clew_debugger_attach(clew_debugger *debugger, int pid, clew_error *error);

/* Running or stopped, it goes on with no breakpoint in it, and each signal that is passed. */
CLEW_API void clew_debugger_detach(clew_debugger *debugger);
CLEW_API void clew_debugger_kill(clew_debugger *debugger);

/* 0 if there is no program. */
CLEW_API int clew_debugger_pid(const clew_debugger *debugger);

/*
 * The program at this stop; NULL while it runs, or if there is none. Do not close it. It and all
 * its threads, frames and values last until the program resumes or ends.
 */
CLEW_API clew_target *clew_debugger_target(clew_debugger *debugger);

/*
 * The innermost frame of one of the target's threads or goroutines, as a debugger shows it: an
 * inlined call that is only about to start is left out until a step enters it. Ask again after a
 * change to memory or registers. NULL if it has no stack.
 */
CLEW_API clew_frame *clew_debugger_frame(clew_debugger *debugger, const clew_thread *thread);

/* Lets all threads run. One that stopped for a signal gets it now. */
CLEW_API bool clew_debugger_resume(clew_debugger *debugger, clew_error *error);

typedef enum clew_step {
    CLEW_STEP_INSTRUCTION,
    CLEW_STEP_OVER_INSTRUCTION, /* a call counts as one */
    CLEW_STEP_INTO,             /* to another line, or into a function that has lines */
    CLEW_STEP_OVER,
    CLEW_STEP_ONWARD, /* as CLEW_STEP_OVER, but not back to the start of a loop */
    CLEW_STEP_OUT,    /* until `frame` returns */
} clew_step;

/*
 * The same, until the thread or goroutine has made the step. `frame` is one of its frames, and
 * matters only to CLEW_STEP_OUT. Any other stop ends the step.
 */
CLEW_API bool clew_debugger_step(clew_debugger *debugger, const clew_thread *thread,
                                 clew_frame *frame, clew_step step, clew_error *error);

typedef enum clew_stop_reason {
    CLEW_STOP_NONE, /* it still runs: the time is up, or clew_debugger_wake was called */
    CLEW_STOP_BREAKPOINT,
    CLEW_STOP_WATCHPOINT,
    CLEW_STOP_OUT_OF_SCOPE, /* a watched variable's frame has returned; the watchpoint goes */
    CLEW_STOP_STEP,
    CLEW_STOP_SIGNAL,
    CLEW_STOP_PANIC,       /* Go's runtime is about to end the program */
    CLEW_STOP_INTERRUPTED, /* by clew_debugger_interrupt, or Ctrl-C at the program's terminal */
    CLEW_STOP_ENDED,       /* there is no program any more */
} clew_stop_reason;

/* What it points to lasts as long as the target's stop. What does not apply is zero. */
typedef struct clew_stop {
    clew_stop_reason reason;
    const clew_thread *thread;
    const clew_breakpoint *breakpoint; /* the first that asked for the stop */
    const char *problem;               /* why its condition could not be evaluated */
    const char *old_value;             /* of a watchpoint, if it has changed */
    const char *new_value;
    const clew_signal *signal;
    clew_value_list returned; /* after CLEW_STEP_OUT */
    bool has_changed_frame;   /* a step ended in another function, or another call of it */
    int status;               /* of a program that ended, as waitpid gives it */
} clew_stop;

/* For a program that was resumed. A negative timeout is none. */
CLEW_API bool clew_debugger_wait(clew_debugger *debugger, int timeout_ms, clew_stop *stop,
                                 clew_error *error);

/*
 * Thread-safe and signal-safe. The first stops the program, unless it is resumed afterwards. The
 * second only makes the wait under way, or else the next, return.
 */
CLEW_API void clew_debugger_interrupt(clew_debugger *debugger);
CLEW_API void clew_debugger_wake(clew_debugger *debugger);

/*
 * Whether the signal would now kill the calling process, and is neither SIGKILL nor a sign of a
 * crash. Catch each of these and detach, or a program that was joined keeps its breakpoints.
 */
CLEW_API bool clew_debugger_should_catch(int number);

enum {
    CLEW_SIGNAL_STOPS = 1 << 0,
    CLEW_SIGNAL_IS_PASSED = 1 << 1,
    CLEW_SIGNAL_AS_AT_FIRST = 1 << 2, /* for clew_debugger_handle_signal: undoes any choice */
};

/*
 * At first all signals are passed, and all stop the program but those of timers, children, windows
 * and I/O, libc's own two, and in Go the faults that become panics. One that would suspend the
 * program is spent by the stop.
 */
CLEW_API unsigned clew_debugger_signal_handling(const clew_debugger *debugger, int number);
CLEW_API bool clew_debugger_handle_signal(clew_debugger *debugger, int number, unsigned handling,
                                          clew_error *error);

/*
 * Breakpoints can be added, changed and deleted at any time. One that matches nothing is pending,
 * and looked for in each library that is loaded. `trigger` may be NULL. Strings are copied.
 */
CLEW_API const clew_breakpoint *clew_debugger_break(clew_debugger *debugger,
                                                    const clew_place *place,
                                                    const clew_trigger *trigger, clew_error *error);

/*
 * Watches the memory where `expression` is now, in `frame`, with the CPU's debug registers. One on
 * a global is kept across runs. The program must be stopped.
 */
CLEW_API const clew_breakpoint *clew_debugger_watch(clew_debugger *debugger, clew_frame *frame,
                                                    const char *expression, clew_watch_kind kind,
                                                    const clew_trigger *trigger, clew_error *error);

CLEW_API bool clew_debugger_set_trigger(clew_debugger *debugger, int id,
                                        const clew_trigger *trigger, clew_error *error);
CLEW_API bool clew_debugger_delete(clew_debugger *debugger, int id, clew_error *error);

/* By id, watchpoints among them; NULL past the last. */
CLEW_API const clew_breakpoint *clew_debugger_breakpoint(const clew_debugger *debugger,
                                                         size_t index);

#ifdef __cplusplus
}
#endif

#endif
