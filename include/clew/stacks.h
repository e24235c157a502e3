/* The stacks of another process, or of any address space that the caller can read. */
#ifndef CLEW_STACKS_H
#define CLEW_STACKS_H

#include <clew/symbolize.h>
#include <clew/unwind.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clew_named_value {
    const char *name;
    const char *value; /* as the program's language would write it */
} clew_named_value;

/* What one function held. Each list is NULL unless it was asked for. */
typedef struct clew_frame_values {
    const clew_named_value *args;
    size_t arg_count;
    const clew_named_value *locals;
    size_t local_count;
} clew_frame_values;

/* A frame that is on the stack. Its location has the functions that were inlined into it. */
typedef struct clew_stack_frame {
    uint64_t pc; /* as found: the next instruction of an exact frame, else a return address */
    uint64_t sp;
    clew_found_by found_by;
    bool pc_is_exact;
    bool is_signal_trampoline; /* a signal handler returns to it */

    /* Of the pc if it is exact or a trampoline's, else of the byte before. Never NULL. */
    const clew_location *location;
    const char *module_path; /* known even when the module cannot be read; else NULL */
    uint64_t module_address; /* the pc as the module's file states it, if `location` has a module */
    const char *build_id;    /* of the module, or NULL; with it too `module_address` is known */
    bool module_is_unchecked; /* the user named its file, and nothing shows that it is the one */

    /* One for each of the location's frames, in their order; or NULL. A stack has them in its
     * innermost 1,000 frames and its outermost 100. */
    const clew_frame_values *values;
} clew_stack_frame;

typedef struct clew_signal {
    int number;
    int code;   /* si_code */
    int sender; /* the process that sent it, or 0 */
    bool has_address;
    bool is_stack_overflow; /* the address is just past the end of the thread's stack */
    uint64_t address;
} clew_signal;

typedef struct clew_goroutine {
    uint64_t id;
    const char *state;               /* the runtime's word, such as "running" or "waiting" */
    const char *wait_reason;         /* such as "chan receive"; or NULL */
    const clew_stack_frame *creator; /* the go statement that started it, or NULL */
    uint64_t parent_id;              /* of the goroutine that ran that statement, or 0 */
    bool is_system;                  /* the runtime started it for itself */
} clew_goroutine;

/* A thread; or a goroutine, whose `id` is that of the thread that it is on, or 0. */
typedef struct clew_thread {
    int id;
    const char *name;               /* or NULL */
    char state;                     /* the letter of ps(1) before we came; 0 if not known */
    bool was_stopped;               /* else it was read while asleep, and may have moved on */
    long system_call;               /* the one it was in, or -1 */
    const clew_signal *signal;      /* that is killing the process through this thread, or NULL */
    const clew_stack_frame *frames; /* innermost first */
    size_t frame_count;
    clew_end end;
    const clew_goroutine *goroutine; /* NULL for a thread */
} clew_thread;

/*
 * It owns all that it points to, does not change, and may be shared between threads. The caller
 * frees one that a call returns.
 */
typedef struct clew_stacks {
    int pid;             /* 0 for a caller's address space */
    unsigned owner;      /* the user whose files the program may read */
    const char *program; /* its path, or NULL */
    const clew_thread *threads;
    size_t thread_count;
    const clew_thread *goroutines; /* with CLEW_GOROUTINES, by id */
    size_t goroutine_count;

    /* What was asked for and could not be had, such as the end of a truncated core, and why. */
    const char *const *notes;
    size_t note_count;
} clew_stacks;

/* Accepts NULL. */
CLEW_API void clew_stacks_free(clew_stacks *stacks);

/* These go with the flags of clew_symbolize. */
enum {
    /* Stop no thread. A stop makes some system calls, such as epoll_wait, fail with EINTR. Threads
     * that are asleep are unwound from what /proc tells of them, and running ones not at all. */
    CLEW_NO_STOP = 1 << 16,
    /* For clew_space_symbolize: look up the call before each address, as for a backtrace. */
    CLEW_RETURN_ADDRESSES = 1 << 17,
    /* For another process or a core. A process stays stopped while these are read. */
    CLEW_ARGS = 1 << 21,
    CLEW_LOCALS = 1 << 22,
    CLEW_GOROUTINES = 1 << 23,
};

/*
 * Stops every thread of another process, unwinds them, lets them go, and only then symbolizes.
 * The process is left as it was found, with no signal lost. A thread that sleeps in a call which a
 * stop would break off is not stopped, if /proc tells enough to give the same stack and no values
 * or goroutines are wanted. NULL on failure.
 *
 * Thread-safe; not signal-safe. It starts a thread to be the tracer. Meanwhile the caller may get
 * SIGCHLD, and a waitpid in another of its threads may see the target stop.
 */
CLEW_API clew_stacks *clew_process_stacks(int pid, unsigned flags, const clew_options *options,
                                          clew_error *error);

/* Which of its own threads a process wants, and how they may be asked. */
typedef struct clew_thread_request {
    int thread_id;       /* as gettid gives it; 0 for all */
    int signal;          /* one that the program has no other use for, such as SIGRTMIN + 3 */
    unsigned timeout_ms; /* for all the answers together */
    uint64_t reserved[4];
} clew_thread_request;

/*
 * The stacks of the calling process, without ptrace. Each other thread is sent the signal, and
 * waits in its handler while it is unwound; a sleep that cannot be restarted fails with EINTR. One
 * that does not answer in time has `was_stopped` false, and is read as with CLEW_NO_STOP.
 *
 * The handler stays installed, since a signal may arrive late. NULL on failure, as when the signal
 * has another handler. Thread-safe; not signal-safe.
 */
CLEW_API clew_stacks *clew_self_stacks(const clew_thread_request *request, unsigned flags,
                                       const clew_options *options, clew_error *error);

/*
 * An address space, which keeps its modules open between calls. The caller frees it, and its
 * results. Every other call on it is thread-safe, and none is signal-safe.
 */
typedef struct clew_space clew_space;

typedef struct clew_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    uint64_t inode;   /* tells a file with no build id from its replacement; 0 if not known */
    const char *path; /* NULL if anonymous. In brackets, as "[vdso]", it is read from memory. */
    bool is_executable;
} clew_mapping;

/* They are called by one thread at a time. `path` must last until the call on the space ends. */
typedef struct clew_space_callbacks {
    uint16_t machine; /* ELF's, such as EM_X86_64: any CPU whose cores are read, on any host */
    bool big_endian;
    bool (*read)(void *context, uint64_t address, void *buffer, size_t size); /* all or nothing */
    bool (*find_mapping)(void *context, uint64_t address, clew_mapping *mapping);
    void *context;
    uint64_t reserved[4];
} clew_space_callbacks;

/* Each returns NULL on failure. */
CLEW_API clew_space *clew_space_new(const clew_space_callbacks *callbacks,
                                    const clew_options *options, clew_error *error);

/* The calling process. Each call sees what dlopen and dlclose have changed. */
CLEW_API clew_space *clew_space_self(const clew_options *options, clew_error *error);

/* Results outlive their space. Accepts NULL. */
CLEW_API void clew_space_free(clew_space *space);

/* As clew_symbolize, for addresses in the space. Each location has its module, if there is one. */
CLEW_API clew_locations *clew_space_symbolize(clew_space *space, const uint64_t *addresses,
                                              size_t count, unsigned flags, clew_error *error);

/* A thread's registers, by their DWARF numbers. Only the stack pointer must be known. */
typedef struct clew_registers {
    int thread_id;
    uint64_t pc;
    uint64_t known; /* a bit for each of `values` */
    uint64_t values[64];
} clew_registers;

/* Unwinds and symbolizes a stack from each set of registers. NULL on failure. */
CLEW_API clew_stacks *clew_space_stacks(clew_space *space, const clew_registers *threads,
                                        size_t count, unsigned flags, clew_error *error);

#ifdef __cplusplus
}
#endif

#endif
