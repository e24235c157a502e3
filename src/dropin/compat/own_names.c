#include "dropin/compat/own_names.h"

#include <errno.h>

#include "base/table.h"
#include "crash/stacks.h"
#include "module/symbols.h"

static struct {
    struct lock lock;
    struct arena arena;
    struct table by_image; /* of clew_module; the cache itself stands for one that was not found */
    _Atomic(const char *) suggested_program;
} cache;

void own_names_suggest_program(const char *path)
{
    if (path)
        cache.suggested_program = path;
}

static clew_module *open_image(clew_image image)
{
    const char *const paths[] = {image.path, "/proc/self/exe", cache.suggested_program};
    clew_module *module = NULL;
    for (size_t i = 0; !module && i < COUNT_OF(paths) && paths[i]; i++) {
        image.path = paths[i];
        module = clew_image_open(&image, NULL, NULL);
    }
    return module;
}

static clew_module *module_of(const clew_image *image)
{
    lock_acquire(&cache.lock);
    void *module = table_get(&cache.by_image, (uintptr_t)image);
    if (!module) {
        module = open_image(*image);
        table_put(&cache.by_image, (uintptr_t)image, module ? module : &cache, &cache.arena);
    }
    lock_release(&cache.lock);
    return module == &cache ? NULL : module;
}

/* Modules are shared, so a handler must not come to wait for the query that it interrupted. */
struct query {
    clew_module *module;
    uint64_t address;
    sigset_t signal_mask;
    int saved_errno;
};

static void begin_query(struct query *query, uintptr_t address)
{
    clew_recorded_pc recorded = own_image_at(address);
    query->saved_errno = errno;
    block_all_signals(&query->signal_mask);
    query->module = recorded.image ? module_of(recorded.image) : NULL;
    query->address = recorded.address;
}

static void end_query(const struct query *query)
{
    pthread_sigmask(SIG_SETMASK, &query->signal_mask, NULL);
    errno = query->saved_errno;
}

bool own_symbol_at(uintptr_t address, struct symbol *symbol)
{
    struct query query;
    begin_query(&query, address);
    struct workspace *work = query.module ? module_borrow_workspace(query.module) : NULL;
    bool is_found = work && module_symbol_at(query.module, query.address, work, symbol);
    if (work)
        module_return_workspace(query.module, work);
    if (is_found)
        symbol->address += address - query.address;
    end_query(&query);
    return is_found;
}

clew_locations *own_location_at(uintptr_t address, clew_error *error)
{
    struct query query;
    begin_query(&query, address);
    clew_locations *locations =
        query.module ? clew_symbolize(query.module, &query.address, 1, 0, error) : NULL;
    end_query(&query);
    return locations;
}
