/* backtrace(3) and its companions, served by libclew-compat. They name static functions too. */
#ifndef CLEW_COMPAT_EXECINFO_H
#define CLEW_COMPAT_EXECINFO_H

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Return addresses, the caller's first. Thread-safe, and signal-safe from the first call on. */
int backtrace(void **pcs, int capacity);

/* "path(name+0x1a) [0xpc]" for each pc, in one block for the caller to free; or NULL. */
char **backtrace_symbols(void *const *pcs, int count);

/* The same as lines. Signal-safe. */
void backtrace_symbols_fd(void *const *pcs, int count, int fd);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
