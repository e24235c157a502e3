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
    bool inlined;             /* into the frame that follows */
    bool line_is_approximate; /* see CLEW_SKIP_LINE_ZERO */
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
    CLEW_MISSING_SKIPPED,    /* a report ran out of time or memory, or faulted */
} clew_missing;

/* The cause and what would fix it, as a constant phrase. Thread-safe and signal-safe. */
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
    /* Name the outermost frame by the program's own symbol, such as `parse.cold`, if it has one. */
    CLEW_PREFER_SYMBOLS = 1 << 2,
    /* Where DWARF gives an instruction no line, take the nearest line before it. */
    CLEW_SKIP_LINE_ZERO = 1 << 3,
    /* Leave out DWARF's files and lines, which are much of the work. */
    CLEW_NAMES_ONLY = 1 << 4,
};

/*
 * Looks up addresses as the module's file states them, without a load bias. One large batch is
 * much faster than many small ones. An address that is not found is no failure: its location says
 * why. The caller frees the result. NULL means that memory ran out.
 *
 * Thread-safe. Without CLEW_USE_THREADS, signal-safe on a module that the handler opened itself.
 */
CLEW_API clew_locations *clew_symbolize(clew_module *module, const uint64_t *addresses,
                                        size_t count, unsigned flags, clew_error *error);

/*
 * One location for each function at an address where the linker has folded identical ones. The
 * first is clew_symbolize's answer, and usually the only one. A function whose debug info the
 * linker dropped, or that is an alias, has only its name. Otherwise as clew_symbolize.
 */
CLEW_API clew_locations *clew_symbolize_folded(clew_module *module, uint64_t address,
                                               unsigned flags, clew_error *error);

/* Accepts NULL. As signal-safe as the call that made them. */
CLEW_API void clew_locations_free(clew_locations *locations);

/*
 * Details that few callers want are looked up afterwards, for `locations->items[index]`. They
 * belong to `locations`, so only one thread at a time may ask. Each call returns NULL if memory ran
 * out, and is as signal-safe as clew_symbolize.
 */

/* Where a function or a variable is declared. Strings that are not known are NULL, numbers 0. */
typedef struct clew_declaration {
    const char *name; /* as the source spells it, without its scope */
    const char *file;
    uint32_t line;
} clew_declaration;

typedef struct clew_function {
    clew_declaration declaration;
    const char *compiled_in; /* the compiler's working folder, or NULL */
    uint64_t address;        /* where its code starts, if that is in one piece */
    bool has_address;
} clew_function;

/* One for each frame of the location, in the same order. */
CLEW_API const clew_function *clew_location_functions(clew_locations *locations, size_t index);

typedef struct clew_variable {
    clew_declaration declaration;
    const char *function; /* without its scope, or NULL */
    uint64_t size;        /* in bytes */
    int64_t frame_offset; /* from the frame base, if it is ever kept in the frame */
    uint64_t tag_offset;  /* HWAddressSanitizer's */
    bool has_size;
    bool has_frame_offset;
    bool has_tag_offset;
} clew_variable;

/* All parameters and variables of the innermost frame, and of the calls inlined into it. */
CLEW_API const clew_variable *clew_location_variables(clew_locations *locations, size_t index,
                                                      size_t *count);

typedef struct clew_symbol {
    const char *name; /* as the file spells it */
    uint64_t address;
    uint64_t size; /* 0 if not stated */
} clew_symbol;

typedef struct clew_global {
    clew_symbol symbol; /* all zeros if none holds the address */
    clew_declaration declaration;
} clew_global;

/* The data at the location's address. The first call on a module reads all of its DWARF. */
CLEW_API const clew_global *clew_location_global(clew_locations *locations, size_t index);

/*
 * Stores up to `capacity` symbols of that name, in the file's order, and returns how many there
 * are. With CLEW_DEMANGLE it compares their demangled names instead. It reads the whole symbol
 * table each time. Names live as long as the module. Thread-safe; not signal-safe.
 */
CLEW_API size_t clew_find_symbols(clew_module *module, const char *name, unsigned flags,
                                  clew_symbol *symbols, size_t capacity);

/*
 * Opens a source file that the module's debug info names, in order to show it. Returns a descriptor
 * for the caller to close, or -1. Only a regular file is opened, and for root only one that the
 * owners of the module's files could read. Thread-safe and signal-safe.
 */
CLEW_API int clew_module_open_source(clew_module *module, const char *path, clew_error *error);

/* Opens the debug file that has this build id, given in hex. Otherwise as clew_module_open. */
CLEW_API clew_module *clew_module_open_build_id(const char *build_id, const clew_options *options,
                                                clew_error *error);

#ifdef __cplusplus
}
#endif

#endif
