/* From addresses to functions, files and lines, with the calls inlined there. */
#ifndef CLEW_SYMBOLIZE_H
#define CLEW_SYMBOLIZE_H

#include <clew/module.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One function at an address. Strings that are not known are NULL, and numbers 0. */
typedef struct clew_source_frame {
    const char *function; /* its linkage name, unless demangled or it has none */
    const char *file;
    uint32_t line;
    uint32_t column;
    uint32_t discriminator;
    bool inlined; /* into the frame that follows */
} clew_source_frame;

/* Why a name, a line or the inlined calls are missing. */
typedef enum clew_missing {
    CLEW_MISSING_NOTHING,
    CLEW_MISSING_MODULE,     /* no file is mapped at the address */
    CLEW_MISSING_FILE,       /* the mapped file cannot be read */
    CLEW_MISSING_CODE,       /* the address is not in the module's code */
    CLEW_MISSING_DEBUG_INFO, /* the module has none, and no debug file was found */
    CLEW_MISSING_MATCH,      /* the only debug file found is for another build */
    CLEW_MISSING_SPLIT_FILE, /* a .dwo, a .dwp or dwz's shared file was not found */
    CLEW_MISSING_COVERAGE,   /* the module's debug info says nothing of this address */
    CLEW_MISSING_DAMAGED,    /* see clew_module_problem */
} clew_missing;

/* The cause and what would fix it, as a constant phrase. */
CLEW_API const char *clew_missing_describe(clew_missing missing);

typedef struct clew_location {
    clew_module *module;             /* NULL if none is known */
    uint64_t address;                /* as the module's file states addresses */
    uint64_t function_address;       /* where the outermost function starts, or this part of it */
    const clew_source_frame *frames; /* innermost first */
    uint32_t frame_count;            /* 0 if nothing is known */
    clew_missing missing;
} clew_location;

/* One location for each address, in order. It owns all that it points to, and pins the modules. */
typedef struct clew_locations {
    const clew_location *items;
    size_t count;
} clew_locations;

enum {
    CLEW_DEMANGLE = 1 << 0,
    /* Start threads for the length of the call. Without this flag none is started, and malloc is
     * not called, which leaves Rust names that are not ASCII mangled. */
    CLEW_USE_THREADS = 1 << 1,
    /* Name the outermost frame by its symbol, such as `parse.cold`, even where DWARF names it. */
    CLEW_PREFER_SYMBOLS = 1 << 2,
};

/*
 * Looks up addresses as the module's file states them, without a load bias. One large batch is
 * much faster than many small ones. An address that is not found is no failure: its location says
 * why. NULL means that memory ran out.
 *
 * Thread-safe. Without CLEW_USE_THREADS, signal-safe on a module that the handler opened itself.
 */
CLEW_API clew_locations *clew_symbolize(clew_module *module, const uint64_t *addresses,
                                        size_t count, unsigned flags, clew_error *error);

/* Accepts NULL. */
CLEW_API void clew_locations_free(clew_locations *locations);

#ifdef __cplusplus
}
#endif

#endif
