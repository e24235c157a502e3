#include <clew/cache.h>
#include <clew/symbolize.h>
#include <sys/stat.h>

#include "module/module.h"

#define BUCKET_BITS 12

/* A module takes several of the 65,530 mappings that a process may have by default. */
#define MOST_MODULES 4096

/* It lives in its module's arena. */
struct entry {
    const char *name;
    uint64_t hash; /* of the name, the arch, and the file's identity and time */
    struct clew_module *module;
    size_t memory;
    bool is_lent; /* since `memory` was taken, or then */
    struct entry *next_in_bucket;
    struct entry *newer;
    struct entry *older;
};

struct clew_cache {
    struct arena arena;
    clew_options options;
    size_t memory_limit;
    struct lock lock;
    size_t memory;
    size_t count;
    size_t lent_count;
    struct entry ring; /* `older` is the newest entry, and `newer` the oldest */
    struct entry *buckets[1 << BUCKET_BITS];
};

clew_cache *clew_cache_new(size_t memory_limit, const clew_options *options, clew_error *error)
{
    clew_cache *cache = ARENA_NEW_OWNER(clew_cache, arena);
    if (cache) {
        cache->memory_limit = memory_limit;
        cache->ring.newer = cache->ring.older = &cache->ring;
    }
    if (cache && options_copy(&cache->options, options, &cache->arena))
        return cache;
    clew_cache_free(cache);
    fail_no_memory(error);
    return NULL;
}

static struct entry **link_to(clew_cache *cache, const char *name, uint64_t hash)
{
    struct entry **link = &cache->buckets[hash >> (64 - BUCKET_BITS)];
    while (*link && ((*link)->hash != hash || strcmp((*link)->name, name) != 0))
        link = &(*link)->next_in_bucket;
    return link;
}

static void leave_ring(struct entry *entry)
{
    entry->newer->older = entry->older;
    entry->older->newer = entry->newer;
}

static void drop(clew_cache *cache, struct entry *entry)
{
    *link_to(cache, entry->name, entry->hash) = entry->next_in_bucket;
    leave_ring(entry);
    cache->memory -= entry->memory;
    cache->count--;
    cache->lent_count -= entry->is_lent;
    clew_module_close(entry->module);
}

/* Only a module that somebody holds can grow, and those are nearly always the newest. */
static void recount(clew_cache *cache)
{
    size_t left = cache->lent_count;
    for (struct entry *entry = cache->ring.older; left; entry = entry->older) {
        if (!entry->is_lent)
            continue;
        left--;
        entry->is_lent = entry->module->references > 1;
        cache->lent_count -= !entry->is_lent;
        cache->memory -= entry->memory;
        entry->memory = clew_module_memory(entry->module);
        cache->memory += entry->memory;
    }
}

static clew_module *lend(clew_cache *cache, struct entry *entry)
{
    leave_ring(entry);
    entry->newer = &cache->ring;
    entry->older = cache->ring.older;
    entry->older->newer = cache->ring.older = entry;
    cache->lent_count += !entry->is_lent;
    entry->is_lent = true;
    module_retain(entry->module);

    recount(cache);
    while (cache->count > 1 && (cache->memory > cache->memory_limit || cache->count > MOST_MODULES))
        drop(cache, cache->ring.newer);
    return entry->module;
}

static clew_module *find(clew_cache *cache, const char *name, uint64_t hash)
{
    lock_acquire(&cache->lock);
    struct entry *entry = *link_to(cache, name, hash);
    /* One that ran out of memory answers nothing more. */
    if (entry && entry->module->exhausted) {
        drop(cache, entry);
        entry = NULL;
    }
    clew_module *module = entry ? lend(cache, entry) : NULL;
    lock_release(&cache->lock);
    return module;
}

/* The module was opened without the lock, so another thread may have added the same one. */
static clew_module *add(clew_cache *cache, const char *name, uint64_t hash, clew_module *module)
{
    struct entry *entry = module ? ARENA_NEW(&module->arena, struct entry) : NULL;
    if (!entry || !(entry->name = arena_strdup(&module->arena, name)))
        return module;
    entry->hash = hash;
    entry->module = module;
    entry->newer = entry->older = entry;

    lock_acquire(&cache->lock);
    struct entry **link = link_to(cache, name, hash);
    if (!*link) {
        *link = entry;
        cache->count++;
    }
    clew_module *kept = lend(cache, *link);
    lock_release(&cache->lock);
    if (kept != module)
        clew_module_close(module);
    return kept;
}

clew_module *clew_cache_open(clew_cache *cache, const char *path, const char *arch,
                             clew_error *error)
{
    clew_options options = cache->options;
    options.arch = arch ? arch : options.arch;
    struct stat status = {0};
    stat(path, &status);
    const uint64_t identity[] = {status.st_dev, status.st_ino, (uint64_t)status.st_size,
                                 (uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec};
    uint64_t hash = hash_bytes(0, (struct span){(const uint8_t *)identity, sizeof identity});
    hash = hash_bytes(hash_bytes(hash, span_of_string(path)), span_of_string(arch ? arch : ""));
    clew_module *module = find(cache, path, hash);
    return module ? module : add(cache, path, hash, clew_module_open(path, &options, error));
}

clew_module *clew_cache_open_build_id(clew_cache *cache, const char *build_id, clew_error *error)
{
    uint64_t hash = hash_bytes(0, span_of_string(build_id));
    clew_module *module = find(cache, build_id, hash);
    return module ? module
                  : add(cache, build_id, hash,
                        clew_module_open_build_id(build_id, &cache->options, error));
}

size_t clew_cache_memory(clew_cache *cache)
{
    lock_acquire(&cache->lock);
    recount(cache);
    size_t memory = cache->memory;
    lock_release(&cache->lock);
    return memory;
}

void clew_cache_free(clew_cache *cache)
{
    if (!cache)
        return;
    while (cache->count)
        drop(cache, cache->ring.newer);
    arena_release(&cache->arena);
}
