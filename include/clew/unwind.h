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
    CLEW_FOUND_BY_SCAN,          /* a search of the stack, for want of the frame pointer's value */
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
} clew_end;

#define CLEW_MOST_FRAMES (1 << 20)

/* Constant names, as JSON reports spell them: "cfi", "outermost". */
CLEW_API const char *clew_found_by_name(clew_found_by found_by);
CLEW_API const char *clew_end_name(clew_end end);

/*
 * As backtrace(3): stores up to `capacity` return addresses, the caller's first, and returns how
 * many. Thread-safe, and signal-safe from the first call on: no malloc and no lock, and errno is
 * kept. A corrupt stack ends the walk and does not fault.
 */
CLEW_API int clew_backtrace(void **pcs, int capacity);

#ifdef __cplusplus
}
#endif

#endif
