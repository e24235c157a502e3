/* Mach-O: programs, libraries, objects and the files in dSYM bundles. */
#pragma once

#include "object/object.h"

extern const struct object_format macho_format;

/* The name of the file's CPU, as Apple's and LLVM's tools spell it; "" if we do not know it. */
const char *macho_arch(const struct object *object);

/*
 * If `*bytes` is a universal file, narrows it to the slice for `arch`; with NULL, to the host's or
 * else the first. False if there is no such slice.
 */
bool macho_select_slice(struct span *bytes, const char *arch, clew_error *error);

/* A program leaves its DWARF in the objects it was linked from, and says where their code went. */
struct debug_map_entry {
    uint64_t object_id;      /* two members of an archive may have one name */
    const char *object_path; /* "libx.a(y.o)" for a member */
    uint64_t modified_at;    /* in seconds, or 0 */
    const char *function;
    struct range code;
};

/* Adds to a vector of debug_map_entry, object by object. */
void macho_list_debug_map(const struct object *object, struct vector *entries);

/* For the files of the Mach-O reader. */
struct macho_tables {
    const char *arch;
    struct span symbols;
    struct span names;
    struct span indirect_symbols;
    struct span function_starts;
};

void macho_each_symbol(const struct object *object, symbol_visitor *visit, void *context);
void macho_list_stubs(const struct object *object, struct vector *stubs);
void macho_list_function_starts(const struct object *object, struct vector *addresses);
