/* Modules kept open under a bound on their memory, for services that meet thousands of them. */
#ifndef CLEW_CACHE_H
#define CLEW_CACHE_H

#include <clew/module.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The caller frees it. Every other call on it is thread-safe, and none is signal-safe. */
typedef struct clew_cache clew_cache;

/*
 * Whenever a module is asked for, those unused for longest are dropped whole until the rest fit in
 * `memory_limit`, as clew_module_memory counts. The one in hand always stays. NULL on failure.
 */
CLEW_API clew_cache *clew_cache_new(size_t memory_limit, const clew_options *options,
                                    clew_error *error);

/*
 * As clew_module_open and clew_module_open_build_id: close the module when done with it. Until then
 * it stays valid, even if the cache drops it. A file that has changed is opened anew. `arch`,
 * unless NULL, replaces the option of that name.
 */
CLEW_API clew_module *clew_cache_open(clew_cache *cache, const char *path, const char *arch,
                                      clew_error *error);
CLEW_API clew_module *clew_cache_open_build_id(clew_cache *cache, const char *build_id,
                                               clew_error *error);

/* What the modules in the cache hold now. */
CLEW_API size_t clew_cache_memory(clew_cache *cache);

/* Accepts NULL. */
CLEW_API void clew_cache_free(clew_cache *cache);

#ifdef __cplusplus
}
#endif

#endif
