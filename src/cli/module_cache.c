#include "cli/module_cache.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/grow_array.h"

static void open_file(struct cached_module *cached, clew_options options)
{
    cached->module = clew_module_open(cached->name, &options, &cached->error);
    char *colon = strrchr(cached->name, ':');
    if (cached->module || cached->error.system_error != ENOENT || !colon)
        return;
    *colon = '\0';
    options.arch = colon + 1;
    cached->module = clew_module_open(cached->name, &options, &cached->error);
    *colon = ':';
}

static struct cached_module *open_module(const char *name, bool is_build_id,
                                         const clew_options *options)
{
    size_t size = strlen(name) + 1;
    struct cached_module *cached = resize_array(NULL, sizeof *cached + size, 1);
    *cached = (struct cached_module){.is_build_id = is_build_id};
    memcpy(cached->name, name, size);
    if (is_build_id)
        cached->module = clew_module_open_build_id(cached->name, options, &cached->error);
    else
        open_file(cached, *options);
    struct stat status;
    if (cached->module && stat(clew_module_path(cached->module), &status) == 0)
        cached->file_size = (uint64_t)status.st_size;
    return cached;
}

struct cached_module *cache_find(struct module_cache *cache, const char *name, bool is_build_id)
{
    struct cached_module **link = &cache->first;
    while (*link && ((*link)->is_build_id != is_build_id || strcmp((*link)->name, name) != 0))
        link = &(*link)->next;
    struct cached_module *found = *link;
    if (found)
        *link = found->next;
    else
        found = open_module(name, is_build_id, cache->options);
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
}

static void close_from(struct cached_module **link)
{
    while (*link) {
        struct cached_module *cached = *link;
        *link = cached->next;
        end_share(cached);
        clew_module_close(cached->module);
        free(cached);
    }
}

void cache_end_batch(struct module_cache *cache, uint64_t size)
{
    struct cached_module **link = &cache->first;
    for (uint64_t kept = 0; *link && (kept == 0 || kept + (*link)->file_size <= size);
         link = &(*link)->next) {
        kept += (*link)->file_size;
        end_share(*link);
    }
    close_from(link);
}

void cache_close(struct module_cache *cache)
{
    close_from(&cache->first);
}
