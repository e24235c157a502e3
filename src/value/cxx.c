#include "value/cxx.h"

#include "query/types.h"
#include "symbolize/demangle.h"
#include "value/language.h"
#include "value/memory.h"
#include "value/symbols.h"

#define VTABLE_PREFIX "vtable for "
#define MOST_SLOTS 1000

struct vtable {
    const char *class_name; /* NULL if the address is in no vtable */
    clew_module *module;
    uint64_t offset; /* of the address in its symbol */
    uint64_t size;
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
            vtable->offset = *address - symbol.address;
            vtable->size = symbol.size;
        }
        vtable->module = loaded->module;
        table_put(&module->vtables, *address - loaded->bias, vtable, module->arena);
    }
    return vtable && vtable->class_name ? vtable : NULL;
}

/* Whether `name` has the DIE's name as one of its parts, template arguments aside. */
static bool has_part(const char *name, clew_die class)
{
    const char *own = clew_die_name(class);
    size_t size = own ? strcspn(own, "<") : 0;
    for (const char *at = name; size && *at; at++) {
        if ((at == name || at[-1] == ':') && strncmp(at, own, size) == 0 &&
            (!at[size] || at[size] == '<' || at[size] == '['))
            return true;
    }
    return false;
}

clew_die function_die_at(clew_target *target, uint64_t code)
{
    struct region region = space_mapping_at(target->space, code);
    struct module_values *module = region.is_code ? values_of_module(target, region.module) : NULL;
    if (!module || !module->dwarf)
        return (clew_die){0};
    return clew_dwarf_function_at(module->dwarf, code - region.bias);
}

/* The class of the function at `code`, if that is the named one and not a base. */
static clew_die class_of_method(clew_target *target, uint64_t code, const char *class_name)
{
    clew_die function = function_die_at(target, code);
    struct symbol symbol;
    if (!function.tag || !target_symbol_at(target, code, &symbol))
        return (clew_die){0};
    const char *mangled = clew_die_linkage_name(function);
    const char *name =
        demangle(mangled ? mangled : symbol.name, value_arena(target), DEMANGLE_WITHOUT_MALLOC);
    clew_die class = qualifier_of(function);
    /* Equal functions may have been merged, so that the symbol is one's and the DIE another's. */
    bool is_own = string_starts_with(name, class_name) &&
                  string_starts_with(name + strlen(class_name), "::") &&
                  has_part(class_name, class);
    return is_own ? class : (clew_die)
    {
        0
    };
}

/*
 * A name is the last resort: compilers spell template arguments otherwise than the demangler, and
 * any number of files and functions may each have a class of their own by one name.
 */
static struct type *class_of(clew_target *target, struct vtable *vtable, uint64_t address)
{
    if (vtable->is_looked_up)
        return vtable->type;
    vtable->is_looked_up = true;
    uint64_t count = min_u64(vtable->size / target_arch(target)->address_size, MOST_SLOTS);
    clew_die die = {0};
    for (uint64_t i = 0; i < count && !die.tag; i++)
        die = class_of_method(target, word_or_zero(target, address - vtable->offset, i),
                              vtable->class_name);
    const char *name = ARENA_CONCAT(value_arena(target), "class ::", vtable->class_name);
    if (!die.tag && name && !strstr(name, ")::"))
        die = type_die_named(target, vtable->module, name);
    vtable->type = die.tag ? type_from_die(target, die) : NULL;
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
    struct type *type = vtable ? class_of(target, vtable, address) : NULL;
    uint8_t word = target_arch(target)->address_size;
    if (!type || type->is_incomplete ||
        (type->size == base->type->size && !strcmp(type->name, base->type->name)) ||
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
