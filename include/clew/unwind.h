/* Unwinding the calling thread. Everything here needs only libc, and works in static programs. */
#ifndef CLEW_UNWIND_H
#define CLEW_UNWIND_H

#include <clew/error.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How a frame was found. The last three are guesses, made only where there are no unwind tables. */
typedef enum clew_found_by {
    CLEW_FOUND_BY_REGISTERS,     /* the innermost frame */
    CLEW_FOUND_BY_CFI,           /* the unwind tables of the frame that it called */
    CLEW_FOUND_BY_SIGNAL,        /* the registers that were saved when a signal interrupted it */
    CLEW_FOUND_BY_FRAME_POINTER, /* the chain of frame pointers */
    CLEW_FOUND_BY_LEAF,          /* the top of the stack, or the link register */
    CLEW_FOUND_BY_SCAN,          /* a search of the stack for a call that leads there */
} clew_found_by;

/* Why a walk ended. */
typedef enum clew_end {
    CLEW_END_NONE,                /* it has not */
    CLEW_END_OUTERMOST,           /* the stack is whole */
    CLEW_END_NO_UNWIND_INFO,      /* no tables cover the pc, and no guess held up */
    CLEW_END_BAD_UNWIND_INFO,     /* the tables are damaged */
    CLEW_END_UNREADABLE_MEMORY,   /* the stack, or what the frame points to, cannot be read */
    CLEW_END_UNKNOWN_REGISTER,    /* the tables need a register whose value is not known */
    CLEW_END_NULL_RETURN_ADDRESS, /* by design, or because the stack was overwritten */
    CLEW_END_NO_PROGRESS,         /* the frames lead back to themselves */
    CLEW_END_TOO_DEEP,            /* more than CLEW_MOST_FRAMES */
    CLEW_END_RUNNING,             /* the thread was neither stopped nor asleep */
    CLEW_END_STACK_COPY,          /* a sample's copy of the stack ends before the stack does */
    CLEW_END_OTHER_STACK, /* Go or a signal switched stacks, and the other is out of reach */
} clew_end;

#define CLEW_MOST_FRAMES (1 << 20)

/* No call that is signal-safe here uses more stack than this, even the first. */
#define CLEW_UNWIND_STACK_BYTES 8192

/* Constant names, as JSON reports spell them: "cfi", "outermost". As safe as clew_backtrace. */
CLEW_API const char *clew_found_by_name(clew_found_by found_by);
CLEW_API const char *clew_end_name(clew_end end);

/*
 * As backtrace(3): stores up to `capacity` return addresses, the caller's first, and returns how
 * many. Thread-safe, and signal-safe from the first call on: no malloc and no lock, and errno is
 * kept. A corrupt stack ends the walk and does not fault.
 */
CLEW_API int clew_backtrace(void **pcs, int capacity);

/*
 * The same, from the ucontext_t that a signal handler got as its third argument. The first pc is
 * the interrupted instruction, and not a return address. Sets `*end` unless that is NULL; it is
 * CLEW_END_TOO_DEEP if the frames did not fit.
 */
CLEW_API int clew_backtrace_context(const void *ucontext, void **pcs, int capacity, clew_end *end);

/*
 * A frame of the calling thread. A cursor is a plain value: copy it to keep a place, and drop it
 * when done. It is good while its frame is on the stack, and for the thread that made it. All the
 * calls on it are as safe as clew_backtrace.
 */
typedef struct clew_cursor {
    uint64_t opaque[80];
} clew_cursor;

/* Starts at the caller's frame, as it will be when this call has returned. */
CLEW_API void clew_cursor_init(clew_cursor *cursor);

typedef enum clew_context_kind {
    CLEW_CONTEXT_OF_SIGNAL, /* a handler's third argument */
    CLEW_CONTEXT_OF_CALL,   /* saved by a call such as getcontext: its pc is a return address */
} clew_context_kind;

/* Starts at the frame of a ucontext_t, whose registers are copied. */
CLEW_API void clew_cursor_init_context(clew_cursor *cursor, const void *ucontext,
                                       clew_context_kind kind);

/* Moves to the caller and returns CLEW_END_NONE, or stays and says why there is no caller. */
CLEW_API clew_end clew_cursor_step(clew_cursor *cursor);

CLEW_API uintptr_t clew_cursor_pc(const clew_cursor *cursor);
CLEW_API uintptr_t clew_cursor_sp(const clew_cursor *cursor);
CLEW_API clew_found_by clew_cursor_found_by(const clew_cursor *cursor);

/* True if the pc is an interrupted instruction; false if it is a return address. */
CLEW_API bool clew_cursor_pc_is_exact(const clew_cursor *cursor);

/* Whether a signal handler returns to this frame, so that the next one was interrupted. */
CLEW_API bool clew_cursor_is_signal_frame(const clew_cursor *cursor);

/* The canonical frame address, which is the caller's stack pointer. 0 if there is no caller. */
CLEW_API uintptr_t clew_cursor_cfa(const clew_cursor *cursor);

/* Registers go by their DWARF numbers. This one stands for the pc on any CPU. */
#define CLEW_REGISTER_PC (-1)

/*
 * False if the value is not known. An interrupted frame knows the general registers, and any other
 * those that calls preserve.
 */
CLEW_API bool clew_cursor_get_register(const clew_cursor *cursor, int number, uint64_t *value);

/* Changes the cursor and not the stack. False for a register that clew does not track. */
CLEW_API bool clew_cursor_set_register(clew_cursor *cursor, int number, uint64_t value);

/* Where a callee saved the register; 0 if it is not known to be in memory. */
CLEW_API uintptr_t clew_cursor_register_address(const clew_cursor *cursor, int number);

/*
 * Goes on at the cursor's pc with its registers, dropping the frames below as longjmp does. An
 * interrupted frame is resumed by a return from its signal, which restores the signal mask too.
 * Returns only if the frame was found by a guess, or a saved register cannot be read.
 */
CLEW_API void clew_cursor_resume(const clew_cursor *cursor);

/* What the unwind tables say of a function. It holds until the function is unloaded. */
typedef struct clew_procedure {
    uintptr_t start;
    uintptr_t end;
    uintptr_t lsda;        /* its language-specific data, or 0 */
    uintptr_t personality; /* its personality routine, or 0 */
    const void *fde;       /* in .eh_frame; NULL if only .debug_frame has one */
    size_t fde_size;
} clew_procedure;

/* Each is false if no table covers the code. As safe as clew_backtrace. */
CLEW_API bool clew_cursor_procedure(const clew_cursor *cursor, clew_procedure *procedure);
CLEW_API bool clew_procedure_at(uintptr_t address, clew_procedure *procedure);

/* Code made at run time: one function, or a module of many. */
typedef struct clew_jit clew_jit;

typedef struct clew_jit_symbol {
    uintptr_t start;
    size_t size;
    const char *name;
} clew_jit_symbol;

/*
 * Makes code known to walks and reports. `eh_frame` is CIEs and FDEs as in that section, and must
 * stay in place until the code is removed; the symbols are copied. Either may be empty. Functions
 * must not overlap. The caller removes the result. NULL on failure.
 *
 * Each function takes logarithmic time to add, find and remove. Thread-safe, and never holds up a
 * walk; not signal-safe.
 */
CLEW_API clew_jit *clew_jit_register(const void *eh_frame, size_t size,
                                     const clew_jit_symbol *symbols, size_t count,
                                     clew_error *error);

/*
 * For code that is on no thread's stack. The memory of the code and of its tables may be reused as
 * soon as this returns. Accepts NULL. Thread-safe; not signal-safe.
 */
CLEW_API void clew_jit_remove(clew_jit *jit);

#ifdef __cplusplus
}
#endif

#endif
