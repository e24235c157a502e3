/* What the fuzz targets share. docs/fuzzing.md says how to add one. */
#pragma once

#include <clew/clew.h>

#include "base/cursor.h"

/* Each target defines this. It must free all that it allocates, and bear any allocation failing. */
void fuzz(struct span input);

/* Ends the run as a fault unless `holds`. */
void require(bool holds, const char *what);

/*
 * For a call that must fail as a whole when memory is short. If it did not, the digest of its
 * answer has to be what it was for this input when no allocation failed.
 */
void require_whole(bool succeeded, uint64_t digest);

/*
 * The input stands in for all that file_map could reach. It is the file INPUT_PATH up to the first
 * FILE_MARK. After each mark come a string and the contents of any file whose path ends with that.
 */
#define INPUT_PATH "input"
#define FILE_MARK "\nFILE"

/*
 * A file may be a bare list of sections, which outlasts a mutation that moves bytes: this magic, a
 * machine in 2 bytes, an address size, and 1 for big-endian. After each SECTION_MARK come a name,
 * an address and a size in 8 bytes each, and the contents.
 */
#define SECTIONS_MAGIC "SECS"
#define SECTION_MARK "\nSECT"

/* Takes the bytes up to `mark` or the end, and moves past the mark. */
struct span take_until(struct cursor *cursor, const char *mark);

/* The input of the run in progress. */
struct span current_input(void);

/* Each reads all that it is given, so that the sanitizer checks it. They accept NULL. */
void touch_bytes(const void *bytes, size_t size);
void touch_string(const char *string);
void digest_string(uint64_t *digest, const char *string);
void touch_error(const clew_error *error);

/* Sinks. A context that is not NULL points to a digest, which they add to. The second is for output
 * that must be safe on a terminal. */
bool discard(void *context, const char *bytes, size_t size);
bool discard_text(void *context, const char *bytes, size_t size);

#define MOST_PROBES 48

struct probes {
    uint64_t addresses[MOST_PROBES];
    size_t count;
};

/* Some addresses in the module's code, at its edges, and at its symbols. */
struct probes choose_probes(clew_module *module);

/* Asks all that <clew/symbolize.h> and <clew/index.h> can about those addresses. */
void symbolize_probes(clew_module *module);

/* The same for the module at INPUT_PATH. */
void symbolize_input(void);

/* Walks a made-up stack from each of those addresses, by the module's CFI. */
void unwind_probes(clew_module *module);

/* Calls a command's `run` with `text` as its standard input. `words` ends with NULL. */
void run_with_input(int (*run)(int argc, char **argv), const char *const *words, struct span text);
