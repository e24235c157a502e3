#include "cli/symbolizer/module_cache.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/grow_array.h"

static void open_module(clew_cache *kept, struct cached_module *cached)
{
    char *name = cached->name;
    cached->module = cached->is_build_id ? clew_cache_open_build_id(kept, name, &cached->error)
                                         : clew_cache_open(kept, name, NULL, &cached->error);
    char *colon = strrchr(name, ':');
    if (cached->module || cached->is_build_id || cached->error.system_error != ENOENT || !colon)
        return;
    *colon = '\0';
    cached->module = clew_cache_open(kept, name, colon + 1, &cached->error);
    *colon = ':';
}

bool cache_open(struct module_cache *cache, uint64_t size, const clew_options *options)
{
    clew_error error;
    cache->kept = clew_cache_new(size, options, &error);
    if (!cache->kept)
        complain_of(&error);
    return cache->kept != NULL;
}

struct cached_module *cache_find(struct module_cache *cache, const char *name, bool is_build_id)
{
    struct cached_module **link = &cache->first;
    while (*link && ((*link)->is_build_id != is_build_id || strcmp((*link)->name, name) != 0))
        link = &(*link)->next;
    struct cached_module *found = *link;
    if (found) {
        *link = found->next;
    } else {
        size_t size = strlen(name) + 1;
        found = resize_array(NULL, sizeof *found + size, 1);
        *found = (struct cached_module){.is_build_id = is_build_id};
        memcpy(found->name, name, size);
    }
    if (!found->is_in_batch)
        open_module(cache->kept, found);
    found->is_in_batch = true;
    found->next = cache->first;
    cache->first = found;
    return found;
}

size_t cache_ask(struct cached_module *cached, uint64_t address)
{
    size_t index = cached->address_count++;
    cached->addresses = grow_array(cached->addresses, index, sizeof address);
    cached->addresses[index] = address;
    return index;
}

bool cache_symbolize(struct module_cache *cache, unsigned flags)
{
    for (struct cached_module *cached = cache->first; cached; cached = cached->next) {
        if (cached->address_count == 0)
            continue;
        clew_error error;
        cached->locations =
            clew_symbolize(cached->module, cached->addresses, cached->address_count, flags, &error);
        if (!cached->locations) {
            complain_of(&error);
            return false;
        }
    }
    return true;
}

static void end_share(struct cached_module *cached)
{
    clew_locations_free(cached->locations);
    free(cached->addresses);
    cached->locations = NULL;
    cached->addresses = NULL;
    cached->address_count = 0;
    const clew_error *problem = cached->module ? clew_module_problem(cached->module) : NULL;
    if (problem && !cached->was_reported) {
        complain_of(problem);
        cached->was_reported = true;
    }
    clew_module_close(cached->module);
    cached->module = NULL;
    cached->is_in_batch = false;
}

void cache_end_batch(struct module_cache *cache)
{
    for (struct cached_module *cached = cache->first; cached && cached->is_in_batch;
         cached = cached->next)
        end_share(cached);
}

void cache_close(struct module_cache *cache)
{
    cache_end_batch(cache);
    for (struct cached_module *cached; (cached = cache->first); free(cached))
        cache->first = cached->next;
    clew_cache_free(cache->kept);
}
