/* C++ and Rust names, through libiberty's demanglers that do not allocate. */
#pragma once

#include "base/arena.h"

static inline bool name_is_mangled(const char *name)
{
    return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

enum demangling {
    DEMANGLE_ALL,
    DEMANGLE_WITHOUT_MALLOC, /* leaves Rust names that are not ASCII as they are */
};

/* The readable name, in `arena`; `name` itself if it encodes none. */
const char *demangle(const char *name, struct arena *arena, enum demangling how);
