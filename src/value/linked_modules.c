#include "value/linked_modules.h"

#include "target/link_map.h"
#include "value/symbols.h"

static void put_in_order(clew_target *target, struct linked_module *modules, size_t count)
{
    struct address_space *space = &target->space->unwinding;
    const clew_loaded_module *program = modules->loaded;
    size_t placed = 0;
    for (struct link_map map =
             link_map_first(space, &program->module->program->object, program->bias);
         map.address; map = link_map_next(space, map)) {
        const clew_loaded_module *loaded = target_module_at(target, map.dynamic);
        size_t place = placed;
        while (place < count && modules[place].loaded != loaded)
            place++;
        if (place == count)
            continue;
        modules[place] = modules[placed];
        modules[placed++] = (struct linked_module){loaded, map.address};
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
