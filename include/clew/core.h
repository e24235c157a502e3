/* Core dumps, from the kernel or from gcore, of any CPU that clew knows and on any host. */
#ifndef CLEW_CORE_H
#define CLEW_CORE_H

#include <clew/target.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Zero it first. Nothing in it need outlast the call. */
typedef struct clew_core_request {
    const char *path;    /* of the core, plain or compressed; NULL to read `fd` */
    int fd;              /* a file or a pipe, from where it stands; the caller still closes it */
    const char *exe;     /* the program's file, or NULL to look where the core says */
    const char *sysroot; /* holds the files of the machine that made the core; or NULL */
    uint64_t reserved[8];
} clew_core_request;

/*
 * Opens a core. A file that does not match it is never used, and a core that is cut short gives
 * what it still holds; the notes of its stacks tell of both. A compressed or piped core is copied,
 * as far as it is read, to a sparse file with no name in $TMPDIR or /var/tmp.
 *
 * NULL on failure. Close the result with clew_target_close. Thread-safe; not signal-safe.
 */
CLEW_API clew_target *clew_core_open(const clew_core_request *request, const clew_options *options,
                                     clew_error *error);

#ifdef __cplusplus
}
#endif

#endif
