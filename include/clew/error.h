/* How clew's calls fail. The library never aborts, exits or prints unasked. */
#ifndef CLEW_ERROR_H
#define CLEW_ERROR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CLEW_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum clew_status {
    CLEW_OK,
    CLEW_ERROR_SYSTEM,      /* a system call failed: see system_error */
    CLEW_ERROR_NO_MEMORY,   /* the kernel gave no more memory */
    CLEW_ERROR_ARGUMENT,    /* the caller asked for something impossible */
    CLEW_ERROR_FORMAT,      /* not a kind of file that clew reads */
    CLEW_ERROR_CORRUPT,     /* the right kind of file, but damaged */
    CLEW_ERROR_UNSUPPORTED, /* valid, but past a limit or in need of a part left out of this build
                             */
    CLEW_ERROR_MISMATCH,    /* the file belongs to another build of the program */
    CLEW_ERROR_NO_PROCESS,  /* the process does not exist, or has ended */
    CLEW_ERROR_DENIED,      /* we may not trace the process, or may not show the file */
    CLEW_ERROR_TRACED,      /* another tracer has the process */
} clew_status;

/*
 * A plain value that owns nothing. Every call that takes a `clew_error *` accepts NULL, and writes
 * to it only on failure. `path` and `section` are the caller's own strings or belong to the handle
 * that was asked; the other strings are constants.
 */
typedef struct clew_error {
    clew_status status;
    int system_error;    /* errno, or 0 */
    int pid;             /* the process concerned, or 0 */
    int tracer_pid;      /* with CLEW_ERROR_TRACED, the process that traces it */
    const char *what;    /* what went wrong */
    const char *remedy;  /* what would fix it, or NULL */
    const char *path;    /* the file concerned, or NULL */
    const char *section; /* the section or table concerned, or NULL */
    uint64_t offset;     /* of the bad bytes within `section` */
} clew_error;

/*
 * Writes one line, without a newline, that is safe to show on a terminal. It is cut to fit `size`
 * and always terminated. Returns `buffer`. Thread-safe and signal-safe.
 */
CLEW_API const char *clew_error_format(const clew_error *error, char *buffer, size_t size);

/* The library's version, a constant such as "0.1.0". Thread-safe and signal-safe. */
CLEW_API const char *clew_version(void);

#ifdef __cplusplus
}
#endif

#endif
