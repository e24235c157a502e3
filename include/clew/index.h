/*
 * Indexes: a module's names, lines and inlined calls in GSYM, LLVM's compact format, so that its
 * DWARF need not be shipped. clew_module_open opens an index as it does a program, and a program
 * with no DWARF finds its index by itself.
 */
#ifndef CLEW_INDEX_H
#define CLEW_INDEX_H

#include <clew/symbolize.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clew_index_summary {
    uint64_t size;                 /* of the index, in bytes */
    uint64_t function_count;       /* each part of a function that is in several counts */
    uint64_t functions_with_lines; /* 0 if the module had nothing but symbols */
    uint64_t reserved[5];
} clew_index_summary;

/*
 * Writes an index of all the module's code to `path`. It gives the answers of clew_symbolize, less
 * columns and discriminators, and before the module's source maps. What could not be read is left
 * out: see clew_module_problem.
 *
 * The index is written beside `path` and then renamed, so a failure leaves `path` as it was. A pipe
 * or a device is written to directly. The only flag is CLEW_USE_THREADS, which does not change the
 * result. `summary` may be NULL.
 *
 * Thread-safe; not signal-safe. What it decodes stays in memory until the module is closed.
 */
CLEW_API bool clew_write_index(clew_module *module, const char *path, unsigned flags,
                               clew_index_summary *summary, clew_error *error);

#ifdef __cplusplus
}
#endif

#endif
