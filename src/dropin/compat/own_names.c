#include "dropin/compat/own_names.h"

#include <errno.h>

#include "base/memo.h"
#include "crash/stacks.h"
#include "module/symbols.h"

/*
 * Programs ask about the same few pcs again and again. Answers are kept by image and address, and
 * read without a lock, and so without the system calls that block signals.
 */
struct answer {
    struct memo_entry entry;
    struct own_place place;
    struct symbol symbol; /* with no name if there is none */
};

static struct memo symbols;
static struct memo places;

/* Fills in the answer from the module. False if memory runs out. */
typedef bool finder(clew_module *module, uint64_t address, struct answer *answer);

static struct {
    struct lock lock; /* of the rest */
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

static void *keep(const void *bytes, size_t size)
{
    lock_acquire(&cache.lock);
    void *copy = arena_copy(&cache.arena, bytes, size);
    lock_release(&cache.lock);
    return copy;
}

static bool find_symbol(clew_module *module, uint64_t address, struct answer *answer)
{
    struct workspace *work = module_borrow_workspace(module);
    if (!work)
        return false;
    if (!module_symbol_at(module, address, work, &answer->symbol))
        answer->symbol.name = NULL;
    module_return_workspace(module, work);
    return !module->exhausted;
}

static bool find_place(clew_module *module, uint64_t address, struct answer *answer)
{
    clew_locations *found = clew_symbolize(module, &address, 1, 0, NULL);
    if (!found)
        return false;
    const clew_location *location = found->items;
    answer->place = (struct own_place){
        .frames = keep(location->frames, location->frame_count * sizeof *location->frames),
        .frame_count = location->frame_count,
        .is_whole = !location->missing,
    };
    clew_locations_free(found);
    return answer->place.frames != NULL;
}

static struct memo_key key_of(clew_recorded_pc pc)
{
    return (struct memo_key){(uintptr_t)pc.image, pc.address};
}

/* Modules are shared, so a handler must not come to wait for the query that it interrupted. */
static NEVER_INLINE const struct answer *answer_anew(struct memo *memo, finder *find,
                                                     clew_recorded_pc pc)
{
    int saved_errno = errno;
    sigset_t mask;
    block_all_signals(&mask);
    clew_module *module = module_of(pc.image);
    struct answer found = {.entry.key = key_of(pc)};
    struct answer *kept =
        !module || find(module, pc.address, &found) ? keep(&found, sizeof found) : NULL;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    errno = saved_errno;
    return kept ? memo_add(memo, &kept->entry) : NULL;
}

/* NULL if memory ran out. */
static const struct answer *ask(struct memo *memo, finder *find, clew_recorded_pc pc)
{
    static const struct answer nothing;
    const struct answer *answer = pc.image ? memo_find(memo, key_of(pc)) : &nothing;
    return answer ? answer : answer_anew(memo, find, pc);
}

bool own_symbol_at(uintptr_t address, struct symbol *symbol)
{
    clew_recorded_pc pc = own_image_at(address);
    const struct answer *answer = ask(&symbols, find_symbol, pc);
    if (!answer || !answer->symbol.name)
        return false;
    *symbol = answer->symbol;
    symbol->address += address - pc.address;
    return true;
}

const struct own_place *own_place_at(uintptr_t address)
{
    const struct answer *answer = ask(&places, find_place, own_image_at(address));
    return answer ? &answer->place : NULL;
}
