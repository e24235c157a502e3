/* What a core shows of whether a file is the one that was loaded at some place. */
#pragma once

#include "target/core/core.h"
#include "target/mapped_module.h"

struct evidence {
    struct core *core;
    const struct mapping_use *first; /* which has the start of the file */
    struct span page;                /* the first, if the core has saved it */
    const struct object *headers;    /* as `page` has them, or NULL */
};

/* Of an object whose first byte is at the start of `first`. */
uint64_t bias_at(const struct evidence *evidence, const struct object *object);

/* False if the mappings do not lie as the object's segments would, as of a file mapped as data. */
bool layout_fits(const struct evidence *evidence, const struct object *object);

enum match judge_file(const struct evidence *evidence, const struct object *object);
