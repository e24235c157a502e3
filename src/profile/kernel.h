/* The kernel that was sampled: whether it is the one that is running, and the names of its code. */
#pragma once

#include "profile/kallsyms.h"
#include "profile/recording.h"
#include "profile/sites.h"

#define KERNEL_NAME "[kernel.kallsyms]"

struct kernel_listing {
    bool was_sought;
    bool is_usable;
    struct kallsyms text;
    uint64_t shift; /* from the recording's addresses to these */
};

struct kernel {
    /* As the recording has them. Each is zero if it does not. */
    const char *build_id;
    const char *anchor; /* a symbol, such as _text, that shows where the kernel was loaded */
    uint64_t anchor_address;
    struct range code; /* less modules */

    bool is_running;
    bool is_assumed;             /* to be running, since the recording does not say */
    uint64_t raised_chain_limit; /* 0 until it is seen to be raised */
    struct kernel_listing cached;
    struct kernel_listing live;
    struct arena arena; /* which owns the names that are found */
};

/* Sets `is_running`, and with that the build id if it is not known. */
void kernel_identify(struct kernel *kernel, const struct recording *recording);

/* Whether a chain of so many frames has met the kernel's own limit. */
bool kernel_has_cut_chain(struct kernel *kernel, size_t length);

/* Sets the symbols of sites in the kernel, its modules and the code that it made. */
void kernel_find_symbols(struct kernel *kernel, const struct sampled_files *files,
                         struct site *const *sites, size_t count);
