/*
 * From a recording to its output:
 *   recording.c, stream.c   read records, and order.c sorts them by time;
 *   tasks.c                 follows the processes, and stack.c turns each sample into sites;
 *   replacement.c           tells a mapped file from what has taken its path since;
 *   naming.c                names the sites, many at a time;
 *   script.c                prints samples as they come. For the other formats they are summed in a
 *                           tree of sites, of which calls.c makes a tree of names.
 */
#pragma once

#include "base/workers.h"
#include "profile/order.h"
#include "profile/tasks.h"
#include "profile/tree.h"
#include "target/sample_space.h"

struct naming {
    size_t named;           /* how many of the sites are */
    struct table spellings; /* by the address of the raw name */
    struct vector answers;  /* of clew_locations *, which own the names of sources */
    struct arena arenas[MOST_WORKERS];
};

struct clew_profile {
    struct arena arena;
    clew_options options;
    clew_sample_files files;
    clew_profile_request request;
    bool was_read;

    struct recording recording;
    struct order order;
    struct clew_sampler *sampler; /* from the first record on; its space is being visited */
    const struct arch *arch;
    bool can_unwind; /* else `arch` only stands in */
    struct kernel kernel;
    struct tasks tasks;
    struct sites sites;
    struct naming naming;

    struct code_file *nowhere;
    struct code_file *whole_kernel;
    struct site *truncated; /* the marks of stacks that are not whole */
    struct site *incomplete;
    struct vector stack; /* of struct site *: the sample in hand, innermost first */

    struct tree tree; /* of the ids of sites: an event's label, a thread's, and the stack */
    uint64_t first_time;
    uint64_t last_time;
    uint64_t lost_records;
    uint64_t lost_samples;
    clew_profile_summary summary;
};

/* Sets `profile->stack`. False when there is no memory. */
bool stack_of_sample(struct clew_profile *profile, const struct sample *sample,
                     clew_sample_end *end);

/* Names the sites that are new. False when there is no memory. */
bool name_sites(struct clew_profile *profile, bool wants_inlines);
void naming_release(struct naming *naming);

/* Sets the symbols of a file's sites, as perf chooses them. It touches nothing of other files. */
void find_symbols(struct clew_profile *profile, struct code_file *file, struct site *const *sites,
                  size_t count, struct arena *arena);

/* Adds the problems to the summary, once all is read and named. */
void summarize(struct clew_profile *profile);

/* Fills in the counts, for a caller who asked. */
void tell_progress(const struct clew_profile *profile, clew_profile_progress progress);
