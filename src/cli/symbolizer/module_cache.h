/* The modules that requests have named, kept open for the requests to come. */
#pragma once

#include "cli/cli.h"

struct cached_module {
    struct cached_module *next;
    clew_module *module; /* for the batch in hand; NULL if it could not be opened */
    clew_error error;    /* why not */
    bool was_reported;   /* that, or else the module's first problem */
    bool is_build_id;

    /* Its share of the batch in hand. */
    bool is_in_batch;
    uint64_t *addresses;
    size_t address_count;
    clew_locations *locations;

    char name[];
};

struct module_cache {
    clew_cache *kept;
    struct cached_module *first; /* the last to be used */
};

/* Modules stay open between batches while they fit in `size`. */
bool cache_open(struct module_cache *cache, uint64_t size, const clew_options *options);

/* `name` is a path, PATH:ARCH or a build id. */
struct cached_module *cache_find(struct module_cache *cache, const char *name, bool is_build_id);

/* Adds an address to the module's share of the batch, and returns the index of its location. */
size_t cache_ask(struct cached_module *cached, uint64_t address);

/* Sets `locations` for each module that was asked. False after a complaint. */
bool cache_symbolize(struct module_cache *cache, unsigned flags);

void cache_end_batch(struct module_cache *cache);

void cache_close(struct module_cache *cache);
