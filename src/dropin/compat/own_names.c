#include "dropin/compat/own_names.h"

#include <errno.h>

#include "base/table.h"
#include "crash/stacks.h"
#include "module/symbols.h"

#define ROOT_BITS 10
#define BRANCH_BITS 2

/*
 * Programs ask about the same few pcs again and again. Answers are kept in a trie of hashes, which
 * only grows: it is read without a lock, and so without the system calls that block signals.
 */
struct answer {
    clew_recorded_pc pc;
    _Atomic(struct answer *) branches[1 << BRANCH_BITS];
    struct own_place place;
    struct symbol symbol; /* with no name if there is none */
};

struct trie {
    _Atomic(struct answer *) roots[1 << ROOT_BITS];
};

static struct trie symbols;
static struct trie places;

/* Asks the module, and keeps what it says. NULL if memory runs out. */
typedef const struct answer *finder(clew_module *module, struct answer blank);

static struct {
    struct lock lock; /* of the rest, and of adding an answer */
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

static bool is_about(const struct answer *answer, clew_recorded_pc pc)
{
    return answer->pc.address == pc.address && answer->pc.image == pc.image;
}

/* Where the pc's answer is, or else belongs. */
static _Atomic(struct answer *) *link_to(struct trie *trie, clew_recorded_pc pc)
{
    uint64_t hash = hash_word(hash_word(0, (uintptr_t)pc.image), pc.address);
    _Atomic(struct answer *) *link = &trie->roots[hash >> (64 - ROOT_BITS)];
    hash <<= ROOT_BITS;
    for (struct answer *answer; (answer = *link) && !is_about(answer, pc); hash <<= BRANCH_BITS)
        link = &answer->branches[hash >> (64 - BRANCH_BITS)];
    return link;
}

/* Another thread may have been quicker, and then its answer stands. */
static const struct answer *keep(struct trie *trie, struct answer answer)
{
    lock_acquire(&cache.lock);
    _Atomic(struct answer *) *link = link_to(trie, answer.pc);
    if (!*link) {
        size_t size = answer.place.frame_count * sizeof *answer.place.frames;
        answer.place.frames = arena_copy(&cache.arena, answer.place.frames, size);
        *link = answer.place.frames ? arena_copy(&cache.arena, &answer, sizeof answer) : NULL;
    }
    const struct answer *kept = *link;
    lock_release(&cache.lock);
    return kept;
}

static const struct answer *find_symbol(clew_module *module, struct answer answer)
{
    struct workspace *work = module_borrow_workspace(module);
    if (!work)
        return NULL;
    if (!module_symbol_at(module, answer.pc.address, work, &answer.symbol))
        answer.symbol.name = NULL;
    module_return_workspace(module, work);
    return module->exhausted ? NULL : keep(&symbols, answer);
}

static const struct answer *find_place(clew_module *module, struct answer answer)
{
    clew_locations *found = clew_symbolize(module, &answer.pc.address, 1, 0, NULL);
    if (!found)
        return NULL;
    const clew_location *location = found->items;
    answer.place = (struct own_place){location->frames, location->frame_count, !location->missing};
    const struct answer *kept = keep(&places, answer);
    clew_locations_free(found);
    return kept;
}

/* Modules are shared, so a handler must not come to wait for the query that it interrupted. */
static NEVER_INLINE const struct answer *answer_anew(struct trie *trie, finder *find,
                                                     clew_recorded_pc pc)
{
    int saved_errno = errno;
    sigset_t mask;
    block_all_signals(&mask);
    clew_module *module = module_of(pc.image);
    struct answer blank = {.pc = pc};
    const struct answer *answer = module ? find(module, blank) : keep(trie, blank);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    errno = saved_errno;
    return answer;
}

/* NULL if memory ran out. */
static const struct answer *ask(struct trie *trie, finder *find, clew_recorded_pc pc)
{
    static const struct answer nothing;
    if (!pc.image)
        return &nothing;
    const struct answer *answer = *link_to(trie, pc);
    /* An empty link may just have been filled for another pc. */
    return answer && is_about(answer, pc) ? answer : answer_anew(trie, find, pc);
}

bool own_symbol_at(uintptr_t address, struct symbol *symbol)
{
    const struct answer *answer = ask(&symbols, find_symbol, own_image_at(address));
    if (!answer || !answer->symbol.name)
        return false;
    *symbol = answer->symbol;
    symbol->address += address - answer->pc.address;
    return true;
}

const struct own_place *own_place_at(uintptr_t address)
{
    const struct answer *answer = ask(&places, find_place, own_image_at(address));
    return answer ? &answer->place : NULL;
}
