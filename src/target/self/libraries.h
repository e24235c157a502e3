/* The loader's list of libraries, read without its lock. `first` is the list's head, or NULL. */
#pragma once

#include <link.h>

#include "base/compiler.h"

/* The value of the first entry with that tag, or 0. */
uint64_t dynamic_value(const ElfW(Dyn) * entries, int64_t tag);

/* Whether dlclose can never take away the library with that bias. */
bool library_is_permanent(const struct link_map *first, uint64_t bias);

/* A copy of the entry whose bias is the last at or before the address; zeros if there is none. */
struct link_map library_nearest(const struct link_map *first, uint64_t address);
