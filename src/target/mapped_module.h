/* From a mapping to its module. The path alone is not trusted: the file may have been replaced. */
#pragma once

#include "target/space.h"

/* The module of an executable mapping, and its load bias. The space owns it. NULL if unreadable. */
struct clew_module *space_module_of(struct clew_space *space, const clew_mapping *mapping,
                                    uint64_t *bias);
