/* A target's modules, with what the dynamic linker knows of them. */
#pragma once

#include "value/value.h"

struct linked_module {
    const clew_loaded_module *loaded;
    uint64_t link_map; /* its address, or 0 */
};

/* All of the target's modules, in the order in which the dynamic linker looks for a symbol. */
const struct linked_module *linked_modules(clew_target *target, size_t *count);
