#include "value/link_map.h"

#include <elf.h>

#include "value/symbols.h"

#define LONGEST_LIST 10000

/* The words of struct r_debug and struct link_map that <link.h> makes public. */
enum {
    DEBUG_FIRST_MAP = 1,
    MAP_DYNAMIC = 2,
    MAP_NEXT = 3
};

static uint64_t first_link_map(clew_target *target, const clew_loaded_module *program)
{
    const struct object_segment *dynamic =
        object_find_segment(&program->module->program->object, PT_DYNAMIC);
    uint64_t entries = dynamic ? dynamic->address + program->bias : 0;
    for (uint64_t i = 0; dynamic && i < LONGEST_LIST && word_or_zero(target, entries, i); i += 2) {
        if (word_or_zero(target, entries, i) == DT_DEBUG)
            return word_or_zero(target, word_or_zero(target, entries, i + 1), DEBUG_FIRST_MAP);
    }
    return 0;
}

static void put_in_order(clew_target *target, struct linked_module *modules, size_t count)
{
    uint64_t map = first_link_map(target, modules->loaded);
    size_t placed = 0;
    for (int i = 0; map && i < LONGEST_LIST; i++, map = word_or_zero(target, map, MAP_NEXT)) {
        const clew_loaded_module *loaded =
            target_module_at(target, word_or_zero(target, map, MAP_DYNAMIC));
        size_t place = placed;
        while (place < count && modules[place].loaded != loaded)
            place++;
        if (place == count)
            continue;
        modules[place] = modules[placed];
        modules[placed++] = (struct linked_module){loaded, map};
    }
}

const struct linked_module *linked_modules(clew_target *target, size_t *count)
{
    struct target_values *values = values_of_target(target);
    const clew_loaded_module *all = clew_target_modules(target, count);
    if (values && !values->modules && *count &&
        (values->modules = ARENA_ARRAY(&target->arena, struct linked_module, *count))) {
        for (size_t i = 0; i < *count; i++)
            values->modules[i].loaded = &all[i];
        put_in_order(target, values->modules, *count);
    }
    *count = values && values->modules ? *count : 0;
    return *count ? values->modules : NULL;
}
