/* From a name to its symbols. */
#include "module/symbols.h"
#include "symbolize/demangle.h"

struct name_search {
    const char *name;
    unsigned flags;
    struct arena *scratch;
    clew_symbol *found;
    size_t capacity;
    size_t count;
};

static void take_if_named(void *context, const struct symbol *symbol)
{
    struct name_search *search = context;
    struct arena_mark mark = arena_mark(search->scratch);
    const char *name = symbol->name;
    if (search->flags & CLEW_DEMANGLE)
        name = demangle(name, search->scratch, demangling_for(search->flags));
    if (strcmp(name, search->name) == 0 && search->count++ < search->capacity)
        search->found[search->count - 1] =
            (clew_symbol){symbol->name, symbol->address, symbol->size};
    if (name != symbol->name)
        arena_rewind(search->scratch, mark);
}

size_t clew_find_symbols(clew_module *module, const char *name, unsigned flags,
                         clew_symbol *symbols, size_t capacity)
{
    struct workspace *work = module_borrow_workspace(module);
    if (!work)
        return 0;
    struct name_search search = {name, flags, &work->scratch, symbols, capacity, 0};
    module_each_symbol(module, take_if_named, &search, work);
    module_return_workspace(module, work);
    return search.count;
}
