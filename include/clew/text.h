/* Showing names and paths that came from a target. clew hands them out as the file has them. */
#ifndef CLEW_TEXT_H
#define CLEW_TEXT_H

#include <clew/error.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Receives output piece by piece. Returns false, with errno set, to stop it. */
typedef bool clew_write_function(void *context, const char *bytes, size_t size);

typedef enum clew_quoting {
    CLEW_QUOTE_TERMINAL, /* control characters and invalid UTF-8 become \xNN */
    CLEW_QUOTE_JSON,     /* a JSON string with its quotes; invalid UTF-8 becomes U+FFFD */
} clew_quoting;

/* Writes `text` so that it stays text. False if `sink` failed. Thread-safe and signal-safe. */
CLEW_API bool clew_write_text(const char *text, clew_quoting quoting, clew_write_function *sink,
                              void *context);

/* The same, as safely, into a buffer with no NUL. Returns the size, or SIZE_MAX if too long. */
CLEW_API size_t clew_copy_text(char *buffer, size_t size, const char *text, clew_quoting quoting);

/*
 * Writes the C++ or Rust name that `name` encodes, in GNU's spelling. If it encodes none, writes
 * nothing and returns false. Long names take up to 1 MB of stack. Thread-safe; not signal-safe,
 * since some Rust names take malloc.
 */
CLEW_API bool clew_demangle(const char *name, clew_write_function *sink, void *context);

#ifdef __cplusplus
}
#endif

#endif
