/* Symbolizing many addresses, in any modules, at once. */
#pragma once

#include <clew/symbolize.h>

#include "module/module.h"

/* What clew_locations is the public face of. */
struct batch {
    clew_locations public;
    struct arena arena;
    clew_location *items;
    struct vector pinned; /* of clew_module * */
};

/* A batch of zeroed locations, or NULL. Set each one's `module`, which may be NULL, and `address`.
 */
struct batch *batch_new(size_t count);

/* Keeps the module open for as long as the batch. False if memory ran out. */
bool batch_pin(struct batch *batch, clew_module *module);

/* Fills in the rest of each location. Frees the batch and returns NULL if memory runs out. */
clew_locations *batch_run(struct batch *batch, unsigned flags, clew_error *error);
