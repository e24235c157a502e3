/* The kernel that was sampled: whether it is the one that is running, and the names of its code. */
#pragma once

#include "profile/recording.h"
#include "target/sample_file.h"

#define KERNEL_NAME "[kernel.kallsyms]"

/* One listing in the form of /proc/kallsyms. */
struct kernel_listing {
    bool was_sought;
    const struct listed_symbol *symbols; /* by address */
    size_t count;
    uint64_t shift; /* from the recording's addresses to these */
};

struct kernel {
    /* As the recording has them. Each is zero if it does not. */
    const char *build_id;
    const char *anchor; /* a symbol, such as _text, that shows where the kernel was loaded */
    uint64_t anchor_address;
    struct range code; /* less modules */

    bool is_running;
    bool is_assumed; /* to be running, since the recording does not say */
    struct kernel_listing cached;
    struct mapped_file cached_file;
    struct kernel_listing live;
    struct table names; /* the copies that were given out, by symbol */
    struct arena arena;
};

/* Sets `is_running`, and with that the build id if it is not known. */
void kernel_identify(struct kernel *kernel, const struct recording *recording);

/* NULL if there is none. The name lasts until the kernel is released. */
const char *kernel_symbol_at(struct kernel *kernel, const struct sampled_files *files,
                             uint64_t address, uint64_t *start);

void kernel_release(struct kernel *kernel);
