/* From the runtime's descriptors of types to their DIEs. */
#include "target/go_layout.h"
#include "value/go/go.h"
#include "value/location.h"

#define LONGEST_NAME 127

/* A descriptor's name is that of the pointer to its type. */
#define FLAG_EXTRA_STAR 2

struct go_types {
    uint64_t start;    /* of the module's descriptors, less its bias */
    struct table dies; /* of clew_die, by DW_AT_GO_runtime_type */
};

/* The linker describes all types in one unit. */
static void index_types(struct go_types *types, clew_die any, struct arena *arena)
{
    clew_die unit = clew_die_unit(any).root;
    for (clew_die die = clew_die_child(unit); die.tag; die = clew_die_sibling(die)) {
        uint64_t place = clew_die_own_attribute(die, DW_AT_GO_runtime_type).number;
        clew_die *kept = place ? arena_copy(arena, &die, sizeof die) : NULL;
        if (kept)
            table_put(&types->dies, place, kept, arena);
    }
}

static struct go_types *types_of(clew_target *target, const clew_loaded_module *loaded)
{
    struct module_go *go = loaded ? go_layout_of(target, loaded->module) : NULL;
    if (!go || go->types)
        return go ? go->types : NULL;
    struct module_values *module = values_of_module(target, loaded->module);
    if (!module || !(go->types = ARENA_NEW(module->arena, struct go_types)))
        return NULL;
    clew_die data = go_find_global(module->dwarf, "runtime.firstmoduledata");
    struct setting setting = {.target = target, .bias = loaded->bias};
    if (value_field_word(value_of_die(setting, data), "types", &go->types->start))
        go->types->start -= loaded->bias;
    index_types(go->types, clew_die_type(data), module->arena);
    return go->types;
}

struct type *go_runtime_type(clew_target *target, clew_die near, uint64_t address)
{
    const clew_loaded_module *loaded = target_loaded_as(target, near.dwarf->module);
    const struct go_types *types = types_of(target, loaded);
    if (!types)
        return NULL;
    /* The attribute was an address before it became an offset. */
    const clew_die *die = table_get(&types->dies, address - loaded->bias - types->start);
    if (!die)
        die = table_get(&types->dies, address - loaded->bias);
    return die ? type_in_language(target, *die, &language_go) : NULL;
}

bool go_descriptor_field(clew_value *descriptor, const char *old_name, const char *name,
                         uint64_t *word)
{
    return value_field_word(descriptor, name, word) || value_field_word(descriptor, old_name, word);
}

const char *go_descriptor_name(clew_value *descriptor)
{
    clew_target *target = descriptor->target;
    const clew_loaded_module *loaded =
        target_loaded_as(target, descriptor->type->die.dwarf->module);
    const struct go_types *types = types_of(target, loaded);
    uint64_t offset, flags;
    uint8_t head[3], text[LONGEST_NAME];
    if (!types || !go_descriptor_field(descriptor, "str", "Str", &offset) ||
        !go_descriptor_field(descriptor, "tflag", "TFlag", &flags))
        return NULL;
    /* After a byte of flags comes the length: in two bytes until Go 1.16, and since then in one. */
    uint64_t address = loaded->bias + types->start + offset;
    if (!target_read(target, address, head, sizeof head))
        return NULL;
    size_t size = head[1] ? head[1] : head[2];
    if (size > sizeof text || !target_read(target, address + (head[1] ? 2 : 3), text, size))
        return NULL;
    return arena_string(value_arena(target),
                        span_from((struct span){text, size}, (flags & FLAG_EXTRA_STAR) != 0));
}
