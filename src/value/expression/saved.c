/* Values that outlast their target. */
#include <clew/evaluate.h>

#include "value/memory.h"

#define LARGEST_SAVED (16 * MIB)

/* Pointers and arrays that a made-up type is wrapped in. */
#define MOST_LAYERS 1024

/* A type belongs to its target, so this is how to make it again in another. */
struct recipe {
    clew_module *module; /* retained, if the type is a DIE's */
    struct type model;
    struct recipe *target;
};

struct clew_saved_value {
    struct arena arena;
    struct recipe *recipe;
    clew_value_state state;
    struct span bytes;
    bool has_address; /* in place of bytes */
    uint64_t address;
};

/* An inner dimension, or one that a frame gave its length, is not what its DIE alone says. */
static bool is_its_die(clew_target *target, const struct type *type)
{
    return type->die.tag && (type->kind != CLEW_KIND_ARRAY ||
                             type_in_language(target, type->die, type->language) == type);
}

static bool write_recipe(clew_saved_value *saved, clew_target *target, struct type *type)
{
    struct recipe **slot = &saved->recipe;
    for (int i = 0; type && i < MOST_LAYERS; i++, type = type_target(target, type)) {
        struct recipe *recipe = *slot = ARENA_NEW(&saved->arena, struct recipe);
        if (!recipe)
            return false;
        recipe->model = (struct type){.kind = type->kind,
                                      .language = type->language,
                                      .name = arena_strdup(&saved->arena, type->name),
                                      .size = type->size,
                                      .length = type->length,
                                      .is_signed = type->is_signed,
                                      .has_length = type->has_length};
        if (is_its_die(target, type)) {
            recipe->model.die = type->die;
            module_retain(recipe->module = type->die.dwarf->module);
            break;
        }
        slot = &recipe->target;
    }
    return true;
}

static void copy_bytes(clew_saved_value *saved, clew_value *value)
{
    uint64_t size = value->type->size;
    bool is_copied = size <= LARGEST_SAVED && value->type->kind != CLEW_KIND_FUNCTION;
    uint8_t *bytes = is_copied ? arena_alloc(&saved->arena, size + 1) : NULL;
    saved->state = bytes ? value_read(value, 0, bytes, size) : CLEW_VALUE_UNAVAILABLE;
    saved->bytes = (struct span){bytes, size};
    /* An array that says it is empty, as a struct's last member may, is all in what follows it. */
    saved->has_address = (saved->state || !size) && clew_value_address(value, &saved->address);
}

clew_saved_value *clew_value_save(clew_value *value)
{
    clew_saved_value *saved = value ? ARENA_NEW_OWNER(clew_saved_value, arena) : NULL;
    if (!saved)
        return NULL;
    copy_bytes(saved, value);
    if (write_recipe(saved, value->target, value->type) && !saved->arena.exhausted)
        return saved;
    clew_saved_value_free(saved);
    return NULL;
}

static struct type *follow_recipe(clew_target *target, const struct recipe *recipe)
{
    struct type model = recipe->model;
    if (recipe->module) {
        struct module_values *known = values_of_module(target, recipe->module);
        model.die.dwarf = known ? known->dwarf : NULL;
        return model.die.dwarf ? type_in_language(target, model.die, model.language) : NULL;
    }
    if (recipe->target && !(model.target = follow_recipe(target, recipe->target)))
        return NULL;
    model.name = arena_strdup(value_arena(target), model.name);
    return type_make(target, model);
}

clew_value *clew_value_restore(clew_saved_value *saved, clew_target *target)
{
    if (!saved || !target)
        return NULL;
    struct type *type = follow_recipe(target, saved->recipe);
    return saved->has_address ? value_at(target, type, saved->address)
           : saved->state     ? value_missing(target, type, saved->state)
                              : value_from_bytes(target, type, saved->bytes);
}

void clew_saved_value_free(clew_saved_value *saved)
{
    if (!saved)
        return;
    for (const struct recipe *recipe = saved->recipe; recipe; recipe = recipe->target)
        clew_module_close(recipe->module);
    arena_release(&saved->arena);
}
