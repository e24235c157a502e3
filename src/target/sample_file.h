/* A file that a sampled process had mapped, and the search for the very same build of it. */
#pragma once

#include <time.h>

#include "target/space.h"

enum sampled_file_state {
    SAMPLED_FILE_UNOPENED,
    SAMPLED_FILE_NONE, /* it names code that no file holds */
    SAMPLED_FILE_FOUND,
    SAMPLED_FILE_UNCHECKED, /* it is used, though nothing shows that it is the one */
    SAMPLED_FILE_ABSENT,
    SAMPLED_FILE_REBUILT,
};

struct sampled_file {
    const char *path; /* NULL for code that no file holds */

    /* What tells it from its replacement. Each may be unknown, and is then zero. */
    const char *build_id; /* in hex */
    uint64_t inode;
    uint64_t generation; /* of the inode, whose number is used again */

    enum sampled_file_state state;
    const char *sought_build_id; /* `build_id`, or one that was told later */
    struct clew_module *module;
};

static inline bool sampled_file_is_missing(const struct sampled_file *file)
{
    return file->state == SAMPLED_FILE_ABSENT || file->state == SAMPLED_FILE_REBUILT;
}

struct sampled_files {
    struct table by_identity;
    const char *sysroot;
    const char *build_id_cache;
    struct timespec sampled_until; /* a file that was written later has changed; or zero */
    bool is_this_kernel;           /* so our own vDSO is the one */

    /* Optional: asked, when a file is first needed, for a build id that its mapping lacked. */
    const char *(*find_build_id)(const void *context, const char *path);
    const void *context;
};

/*
 * The one file of that identity. A new one is a copy, at the start of `size` zeroed bytes. NULL
 * when there is no memory.
 */
struct sampled_file *sampled_file_intern(struct sampled_files *files,
                                         const struct sampled_file *identity, size_t size,
                                         struct arena *arena);

/* Sets the state and the module, which the space owns. */
void sampled_file_open(struct sampled_file *file, const struct sampled_files *files,
                       struct clew_space *space);

/* The path of what the cache keeps under a build id, such as "elf". NULL if there can be none. */
const char *build_id_cache_path(const struct sampled_files *files, const char *build_id,
                                const char *name, struct arena *arena);

/* perf cuts a build id to 20 bytes, and once filled shorter ones with zeros. Accepts NULL. */
bool is_recorded_build_id(const char *recorded, const char *actual);
