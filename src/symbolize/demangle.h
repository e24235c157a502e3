/* C++ and Rust names, through libiberty's demanglers that do not allocate. */
#pragma once

#include <clew/symbolize.h>

#include "base/arena.h"

static inline bool name_is_mangled(const char *name)
{
    return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

enum demangling {
    DEMANGLE_ALL,
    DEMANGLE_WITHOUT_MALLOC, /* leaves Rust names that are not ASCII as they are */
    DEMANGLE_NAME_ONLY,      /* as DEMANGLE_ALL, less parameters and return types, as in perf */
};

/* What the flags of a public call allow. */
static inline enum demangling demangling_for(unsigned flags)
{
    return flags & CLEW_USE_THREADS ? DEMANGLE_ALL : DEMANGLE_WITHOUT_MALLOC;
}

/* The readable name, in `arena`; `name` itself if it encodes none. */
const char *demangle(const char *name, struct arena *arena, enum demangling how);
