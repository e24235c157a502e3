/*
 * libbacktrace's interface, served by libclew-compat. Every call but backtrace_print is thread-safe
 * and signal-safe, and the strings that callbacks get last as long as the process.
 */
#ifndef CLEW_COMPAT_BACKTRACE_H
#define CLEW_COMPAT_BACKTRACE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct backtrace_state;

/* `number` is an errno, or 0. */
typedef void (*backtrace_error_callback)(void *data, const char *message, int number);

/*
 * A pc of a walk lies within its call. What is not known is NULL or 0, and names are not demangled.
 * A result other than 0 ends the walk, which then returns it.
 */
typedef int (*backtrace_full_callback)(void *data, uintptr_t pc, const char *file, int line,
                                       const char *function);
typedef int (*backtrace_simple_callback)(void *data, uintptr_t pc);

typedef void (*backtrace_syminfo_callback)(void *data, uintptr_t address, const char *name,
                                           uintptr_t start, uintptr_t size);

/* Costs nothing and cannot fail. `program` is a path to try if the program's own cannot be read. */
struct backtrace_state *backtrace_create_state(const char *program, int threaded,
                                               backtrace_error_callback on_error, void *data);

/* Each walks from its caller outwards, leaving out `skip` frames. */
int backtrace_full(struct backtrace_state *state, int skip, backtrace_full_callback on_frame,
                   backtrace_error_callback on_error, void *data);
int backtrace_simple(struct backtrace_state *state, int skip, backtrace_simple_callback on_pc,
                     backtrace_error_callback on_error, void *data);
void backtrace_print(struct backtrace_state *state, int skip, FILE *stream);

/* Calls back for each function at the pc, the innermost first, and at least once. */
int backtrace_pcinfo(struct backtrace_state *state, uintptr_t pc, backtrace_full_callback on_frame,
                     backtrace_error_callback on_error, void *data);

/* Calls back once, with the function or variable at the address or a NULL name. Returns 1. */
int backtrace_syminfo(struct backtrace_state *state, uintptr_t address,
                      backtrace_syminfo_callback on_symbol, backtrace_error_callback on_error,
                      void *data);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
