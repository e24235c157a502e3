#include "target/self/libraries.h"

#include <stdatomic.h>
#include <sys/auxv.h>

#include "target/self/memory.h"

/* Ends the walk of a list that the loader is changing under us. */
#define MOST_LIBRARIES 100000

#ifdef __GLIBC__
#define LOADER_UNLOADS true
#else
#define LOADER_UNLOADS false /* musl's dlclose does nothing */
#endif

uint64_t dynamic_value(const ElfW(Dyn) * entries, int64_t tag)
{
    for (; entries && entries->d_tag != DT_NULL; entries++) {
        if (entries->d_tag == tag)
            return entries->d_un.d_val;
    }
    return 0;
}

/* glibc adds the bias to the addresses in a dynamic section, unless that is read-only. */
static const char *strings_of(const struct link_map *library)
{
    uint64_t address = dynamic_value(library->l_ld, DT_STRTAB);
    return (const char *)(address < library->l_addr ? address + library->l_addr : address);
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_listed(const struct link_map *last, const char *name)
{
    for (const struct link_map *library = last; library; library = library->l_prev) {
        const char *soname = strings_of(library) + dynamic_value(library->l_ld, DT_SONAME);
        if (strcmp(base_name(library->l_name), base_name(name)) == 0 || strcmp(soname, name) == 0)
            return true;
    }
    return false;
}

/*
 * dlopen only appends. So the loader's own entry and all before it were there from the start, and
 * so is one more entry for as long as any of those needs a library that is not among them.
 */
static const struct link_map *find_last_permanent(const struct link_map *first)
{
    uint64_t loader = getauxval(AT_BASE);
    const struct link_map *last = first;
    while (loader && last->l_addr != loader && last->l_next)
        last = last->l_next;
    if (!loader || last->l_addr != loader)
        return first;
    for (const struct link_map *library = first; library; library = library->l_next) {
        for (const ElfW(Dyn) *entry = library->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag == DT_NEEDED && last->l_next &&
                !is_listed(last, strings_of(library) + entry->d_un.d_val))
                last = last->l_next;
        }
        if (library == last)
            break;
    }
    return last;
}

static const struct link_map *last_permanent(const struct link_map *first)
{
    static _Atomic(const struct link_map *) last;
    if (!last && first)
        last = find_last_permanent(first);
    return last;
}

bool library_is_permanent(const struct link_map *first, uint64_t bias)
{
    if (!LOADER_UNLOADS)
        return true;
    for (const struct link_map *library = last_permanent(first); library;
         library = library->l_prev) {
        if (library->l_addr == bias)
            return true;
    }
    return false;
}

/* As it is now: the loader may have changed it since it was last read. */
static const struct link_map *next_now(const struct link_map *library)
{
    atomic_signal_fence(memory_order_seq_cst);
    return __atomic_load_n(&library->l_next, __ATOMIC_ACQUIRE);
}

struct link_map library_nearest(const struct link_map *first, uint64_t address)
{
    const struct link_map *last_safe = LOADER_UNLOADS ? last_permanent(first) : NULL;
    struct link_map nearest = {0};
    bool may_be_freed = false;
    const struct link_map *previous = NULL;
    const struct link_map *library = first;
    for (int i = 0; library && i < MOST_LIBRARIES; i++) {
        bool is_readable = !may_be_freed || self_can_read((uintptr_t)library, sizeof *library);
        struct link_map entry = is_readable ? *library : (struct link_map){0};
        if (last_safe && may_be_freed && next_now(previous) != library) {
            /* Another thread has closed it under us. */
            previous = last_safe;
            library = next_now(last_safe);
            continue;
        }
        if (entry.l_addr <= address && entry.l_addr > nearest.l_addr)
            nearest = entry;
        may_be_freed |= library == last_safe;
        previous = library;
        library = entry.l_next;
    }
    return nearest;
}
