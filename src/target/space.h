/* An address space made of mappings, whose code is explained by the modules that are mapped. */
#pragma once

#include <clew/stacks.h>

#include "module/module.h"
#include "target/perf_map.h"
#include "unwind/rule_cache.h"

/* A mapping, and what is known of its code. */
struct region {
    struct range range;
    bool is_code;
    const char *path;
    struct clew_module *module;
    uint64_t bias;
};

/* A rule holds wherever the same module is in the same place. */
static inline struct witness witness_of_placing(const struct clew_module *module, uint64_t bias)
{
    return (struct witness){(uintptr_t)module, (uint32_t)(bias >> 32), (uint32_t)bias};
}

/* Where a space gets its memory and mappings. Embed it to carry more. */
struct space_source {
    bool (*read)(struct space_source *source, uint64_t address, void *buffer, size_t size);
    bool (*find_mapping)(struct space_source *source, uint64_t address, clew_mapping *mapping);

    /* The rest may be NULL. */
    /* Called at the start of each visit, with an arena that lasts as long. */
    bool (*begin_visit)(struct space_source *source, struct arena *arena, clew_error *error);
    /* A path that opens the very file behind the mapping, even a deleted one; NULL past the last.
     */
    const char *(*direct_path)(struct space_source *source, const clew_mapping *mapping,
                               size_t attempt, struct arena *arena);
    const char *root; /* as for file_open */
    /* Tells the segment at the address from all other segments and builds, or is 0. */
    uint64_t (*identify_code)(uint64_t address, uint64_t *bias);
    /* In place of find_mapping, for a source that opens its own modules. */
    struct region (*find_region)(struct space_source *source, uint64_t address);

    /* For code that was made at run time. */
    const struct vector *mappings; /* all, as clew_mapping; known once a pc is in no module */
    bool (*find_jit_fde)(uint64_t address, struct unwind_info *info);
    /* The name is empty if none is known, and lasts until the next call. */
    struct jit_function (*find_jit_function)(struct space_source *source, uint64_t address);

    uint64_t copied; /* in this visit; see space_may_copy */
};

struct clew_space {
    struct arena arena;
    struct address_space unwinding;
    struct space_source *source;
    struct clew_target *target; /* that the space belongs to, or NULL */
    clew_options options;
    struct lock lock;
    struct table modules_by_file;
    struct vector modules;   /* of clew_module * */
    struct table known_code; /* of region, with no bias, by what identify_code says */
    struct rule_cache cache;
    uint32_t visit_count;

    /* Mappings change between the calls on a space, so these last for one: a visit. */
    struct arena visit;
    struct vector regions; /* sorted */
    struct region
        latest; /* of those that have a module: a stack's next address is often in it too */
    struct jit_objects *jit_objects; /* listed on first need */
};

/* Enough for the stacks of one moment. */
#define USUAL_CACHED_RULES 512

/* The caller sets `source`, and may allocate it in the space's arena. */
struct clew_space *space_new(const struct arch *arch, bool big_endian, size_t cached_rules,
                             const clew_options *options, clew_error *error);

/* Takes the space's lock. On failure there is no visit to end. */
bool space_begin_visit(struct clew_space *space, clew_error *error);

/* Ends the visit and begins the next. If the mappings cannot be read, there are none. */
void space_visit_again(struct clew_space *space);

/* False if memory ran out during the visit. */
bool space_end_visit(struct clew_space *space, clew_error *error);

/* Empty if nothing is mapped there. */
struct region space_mapping_at(struct clew_space *space, uint64_t address);

/* For space_region_at. */
struct region space_seek_region(struct clew_space *space, uint64_t address);

/* As space_mapping_at, but it also knows the modules that a JIT has described. */
static inline struct region space_region_at(struct clew_space *space, uint64_t address)
{
    return range_holds(space->latest.range, address) ? space->latest
                                                     : space_seek_region(space, address);
}

/*
 * Sets what batch_run needs of a location, and what is known without it, which it keeps in `arena`.
 * Returns the address's region.
 */
struct region space_locate(struct clew_space *space, uint64_t address, clew_location *location,
                           struct arena *arena);

/* The same for each address, as a batch that is ready for batch_run. NULL without memory. */
struct batch *space_locate_all(struct clew_space *space, const uint64_t *addresses, size_t count,
                               unsigned flags);

/*
 * A target's own headers say how large its images are, and many may claim the same memory. So all
 * the copies of a visit share one allowance, from which this takes `size`.
 */
bool space_may_copy(struct space_source *source, uint64_t size);

/* Empty unless all of it can be read. */
struct span space_copy_memory(struct space_source *source, uint64_t address, uint64_t size,
                              struct arena *arena);
