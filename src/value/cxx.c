#include "value/cxx.h"

#include "query/types.h"
#include "symbolize/demangle.h"
#include "value/language.h"
#include "value/memory.h"
#include "value/symbols.h"

#define VTABLE_PREFIX "vtable for "

struct vtable {
    const char *class_name; /* NULL if the address is in no vtable */
    clew_module *module;
    bool is_looked_up;
    struct type *type;
};

static struct vtable *vtable_of(clew_target *target, uint64_t object, uint64_t *address)
{
    const clew_loaded_module *loaded =
        target_read_word(target, object, address) ? target_module_at(target, *address) : NULL;
    struct module_values *module = loaded ? values_of_module(target, loaded->module) : NULL;
    if (!module)
        return NULL;
    struct vtable *vtable = table_get(&module->vtables, *address - loaded->bias);
    if (!vtable && (vtable = ARENA_NEW(module->arena, struct vtable))) {
        struct symbol symbol;
        if (target_symbol_at(target, *address, &symbol) &&
            string_starts_with(symbol.name, "_ZTV")) {
            const char *name = demangle(symbol.name, module->arena, DEMANGLE_WITHOUT_MALLOC);
            vtable->class_name =
                string_starts_with(name, VTABLE_PREFIX) ? name + strlen(VTABLE_PREFIX) : NULL;
        }
        vtable->module = loaded->module;
        table_put(&module->vtables, *address - loaded->bias, vtable, module->arena);
    }
    return vtable && vtable->class_name ? vtable : NULL;
}

/* DWARF's search cannot spell an anonymous namespace or a function, but can do without them. */
static struct type *class_of(clew_target *target, struct vtable *vtable)
{
    if (!vtable->is_looked_up) {
        const char *name = vtable->class_name;
        for (const char *end;
             (end = strstr(name, ")::")) && !memchr(name, '<', (size_t)(end - name));)
            name = end + strlen(")::");
        name = ARENA_CONCAT(value_arena(target), name == vtable->class_name ? "class ::" : "class ",
                            name);
        clew_die die = name ? type_die_named(target, vtable->module, name) : (clew_die){0};
        vtable->type = die.tag ? type_from_die(target, die) : NULL;
        vtable->is_looked_up = true;
    }
    return vtable->type;
}

/* A struct whose first member is a polymorphic object starts with a vtable's address too. */
static bool is_polymorphic(clew_target *target, struct type *type, unsigned *left)
{
    const struct members *members = type_members(target, type);
    for (struct member *member = members->items; *left && member < members->items + members->count;
         member++) {
        const clew_member *stated = &member->stated;
        *left -= stated->is_base;
        if (stated->is_base ? !stated->has_offset ||
                                  is_polymorphic(target, member_type(target, type, member), left)
                            : stated->name && string_starts_with(stated->name, "_vptr"))
            return true;
    }
    return type && type->is_incomplete;
}

static clew_value *whole_object(clew_value *base)
{
    clew_target *target = base->target;
    uint64_t object, address, offset_to_top;
    unsigned left = MOST_TYPE_DEPTH;
    if (base->type->kind != CLEW_KIND_STRUCT || !is_polymorphic(target, base->type, &left) ||
        !clew_value_address(base, &object))
        return NULL;
    struct vtable *vtable = vtable_of(target, object, &address);
    struct type *type = vtable ? class_of(target, vtable) : NULL;
    uint8_t word = target_arch(target)->address_size;
    if (!type || (type->size == base->type->size && !strcmp(type->name, base->type->name)) ||
        !target_read_word(target, address - 2 * (uint64_t)word, &offset_to_top))
        return NULL;
    return value_named(value_at(target, type, (object + offset_to_top) & all_ones(word)),
                       base->name);
}

clew_value *clew_value_dynamic(clew_value *value)
{
    clew_value *whole =
        value && value->type->language == &language_cxx ? whole_object(value) : NULL;
    return whole ? whole : value;
}

clew_value *dynamic_pointee(clew_value *pointer)
{
    uint64_t object, address;
    if (!value_word(pointer, &object) || !vtable_of(pointer->target, object, &address))
        return NULL;
    clew_value *base = value_dereference(pointer);
    return base ? whole_object(base) : NULL;
}
