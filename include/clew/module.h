/* A module: one executable or library, joined with the debug files that belong to it. */
#ifndef CLEW_MODULE_H
#define CLEW_MODULE_H

#include <clew/error.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Source paths that start with the folder `from` are reported as starting with `to`. */
typedef struct clew_source_map {
    const char *from;
    const char *to;
} clew_source_map;

/* How far the download of a debug file has come. */
typedef struct clew_download {
    const char *module_path;
    uint64_t received; /* bytes */
    uint64_t total;    /* 0 while it is not known */
    bool is_over;      /* this is the last call for the file, whether it came or not */
} clew_download;

/*
 * Where and how files are read. Start from all zeros, which are the defaults, as is a NULL pointer
 * in place of the options. Calls copy what they need of them.
 */
typedef struct clew_options {
    /* Searched for debug files before /usr/lib/debug, by build id and by name. */
    const char *const *debug_folders;
    size_t debug_folder_count;

    /* The first that matches applies. */
    const clew_source_map *source_maps;
    size_t source_map_count;

    /*
     * Files are mapped, which reads only the pages that are needed but raises SIGBUS if somebody
     * truncates one meanwhile. This reads each file whole instead.
     */
    bool copy_files;

    /*
     * Ask the servers in $DEBUGINFOD_URLS for debug files that are not on this machine. A query may
     * then wait for the network and call malloc, so this is not for a signal handler.
     */
    bool debuginfod;
    bool debuginfod_cache_only; /* with it, take what was downloaded before but ask no server */

    /* The slice of a universal Mach-O file, such as "arm64"; NULL for the host's, or the first. */
    const char *arch;

    /*
     * If not NULL, called about once a second or more during a download, on the thread of the query
     * and for one download at a time. It must not query any module.
     */
    void (*on_download)(void *context, const clew_download *download);
    void *download_context;

    /* The package of split DWARF, where it is not PROGRAM.dwp; or NULL. */
    const char *package_path;

    uint64_t reserved[4];
} clew_options;

/*
 * Any number of threads may query one module; one may wait while another decodes. No call on a
 * module uses malloc or stdio, so a signal handler may open and query a module of its own.
 */
typedef struct clew_module clew_module;

/*
 * Opens an ELF, Mach-O or PE file, or a dSYM bundle. Reads its headers; the rest is decoded when
 * asked for. The caller closes the result. NULL on failure.
 */
CLEW_API clew_module *clew_module_open(const char *path, const clew_options *options,
                                       clew_error *error);

/* Results keep their module alive: its memory goes back when they are freed too. Accepts NULL. */
CLEW_API void clew_module_close(clew_module *module);

/* What these return lives as long as the module. */
CLEW_API const char *clew_module_path(const clew_module *module);

/* In lower-case hex, or NULL if the file has none. */
CLEW_API const char *clew_module_build_id(const clew_module *module);

/* The most memory that it holds now: its files whole, and all that queries have decoded. */
CLEW_API size_t clew_module_memory(clew_module *module);

/* 4 or 8. */
CLEW_API unsigned clew_module_address_size(const clew_module *module);

/* The address at which a PE image asks to be loaded, which its addresses include; otherwise 0. */
CLEW_API uint64_t clew_module_image_base(const clew_module *module);

/*
 * Where the first loaded section of that name is among the module's addresses. False if there is
 * none. Every section of an unlinked object claims to start at 0, so each is given a place of its
 * own: add an offset in the section to `*address` to ask about it.
 */
CLEW_API bool clew_module_section_address(const clew_module *module, const char *name,
                                          uint64_t *address, uint64_t *size);

/*
 * The first damaged, missing or mismatched thing that queries have met so far, or NULL. It cost
 * only the answers that depended on it. It lives as long as the module.
 */
CLEW_API const clew_error *clew_module_problem(const clew_module *module);

#ifdef __cplusplus
}
#endif

#endif
