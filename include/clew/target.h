/*
 * A program that holds still: a core, a process that is held, or a debugger's at a stop.
 *
 * One thread at a time may use a target and what comes from it. No call is signal-safe. What the
 * calls return belongs to the target and lasts until it is closed, unless they say otherwise.
 */
#ifndef CLEW_TARGET_H
#define CLEW_TARGET_H

#include <clew/stacks.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clew_target clew_target;

/*
 * Stops every thread of another process until the target is closed, as clew_process_stacks does.
 * Nothing is downloaded meanwhile: `debuginfod_cache_only` is implied. NULL on failure.
 */
CLEW_API clew_target *clew_target_hold(int pid, const clew_options *options, clew_error *error);

/* A process goes on as it was found. Accepts NULL. */
CLEW_API void clew_target_close(clew_target *target);

/* Thread `index`, without its frames; NULL past the last. One that has a fatal signal is first. */
CLEW_API const clew_thread *clew_target_thread(clew_target *target, size_t index);

/* Every thread's stack. The caller owns the result, which outlives the target. NULL on failure. */
CLEW_API clew_stacks *clew_target_stacks(clew_target *target, unsigned flags, clew_error *error);

/* Returns how many bytes it read: it stops at the first that is not mapped or was not saved. */
CLEW_API size_t clew_target_read(clew_target *target, uint64_t address, void *buffer, size_t size);

/* Only a debugger's target can be written. False on failure. */
CLEW_API bool clew_target_write(clew_target *target, uint64_t address, const void *bytes,
                                size_t size, clew_error *error);

typedef struct clew_loaded_module {
    clew_module *module;
    uint64_t bias;  /* from the file's addresses to the target's */
    uint64_t start; /* of its code in the target */
    uint64_t end;
} clew_loaded_module;

/* The modules that can be read, the program first. */
CLEW_API const clew_loaded_module *clew_target_modules(clew_target *target, size_t *count);

/*
 * What is wrong with a core or its files, as sentences for the user: the notes that its stacks
 * would have, and the program's problem. They last until the next call on the target.
 */
CLEW_API const char *const *clew_target_notes(clew_target *target, size_t *count);

/* As clew_space_symbolize. The caller owns the result. */
CLEW_API clew_locations *clew_target_symbolize(clew_target *target, const uint64_t *addresses,
                                               size_t count, unsigned flags, clew_error *error);

#ifdef __cplusplus
}
#endif

#endif
