#include "value/memory.h"

#define SEARCHES_WORTH_AN_INDEX 24

struct link {
    struct link *older;
    void *pointer;
};

struct arena *value_arena(clew_target *target)
{
    return &target->transient;
}

struct module_values *values_of_module(clew_target *target, clew_module *module)
{
    struct module_knowledge *known = module ? target_knowledge_of(target, module) : NULL;
    if (known && !known->values && (known->values = ARENA_NEW(known->arena, struct module_values)))
        *known->values =
            (struct module_values){.module = module, .dwarf = known->dwarf, .arena = known->arena};
    return known ? known->values : NULL;
}

struct target_values *values_of_target(clew_target *target)
{
    if (!target->values)
        target->values = ARENA_NEW(&target->arena, struct target_values);
    return target->values;
}

const clew_loaded_module *target_loaded_as(clew_target *target, const clew_module *module)
{
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(target, &count);
    for (size_t i = 0; i < count; i++) {
        if (modules[i].module == module)
            return &modules[i];
    }
    return NULL;
}

void link_until_release(clew_target *target, void *pointer, void *made)
{
    struct target_values *values = values_of_target(target);
    struct link *link = values ? ARENA_NEW(value_arena(target), struct link) : NULL;
    if (!link)
        return;
    *link = (struct link){values->links, pointer};
    values->links = link;
    memcpy(pointer, &made, sizeof made);
}

clew_mark clew_target_mark(clew_target *target)
{
    struct arena_mark mark = arena_mark(value_arena(target));
    return (clew_mark){{mark.chunk, mark.next, target->values ? target->values->links : NULL}};
}

void clew_target_release(clew_target *target, clew_mark mark)
{
    struct target_values *values = target->values;
    for (; values && values->links != mark.opaque[2]; values->links = values->links->older)
        memset(values->links->pointer, 0, sizeof(void *));
    arena_rewind(value_arena(target), (struct arena_mark){mark.opaque[0], mark.opaque[1]});
}

clew_dwarf *dwarf_to_search(struct module_values *module)
{
    if (module->dwarf && ++module->search_count == SEARCHES_WORTH_AN_INDEX)
        clew_dwarf_index_names(module->dwarf);
    return module->dwarf;
}
