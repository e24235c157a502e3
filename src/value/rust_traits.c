/* Trait objects. rustc describes each vtable as a variable, whose type names the implementer. */
#include "query/types.h"
#include "value/rust.h"
#include "value/symbols.h"

/* After the destructor and the size. */
#define ALIGNMENT_SLOT 2

/* A struct that ends in a trait object, and the same with an implementer in that place. */
struct filled {
    const struct type *open;
    struct type *type;
    struct filled *next;
};

struct implementer {
    clew_die type; /* none if several types share the vtable, their code being the same */
    const char *vtable_name;
    struct arena *arena;
    struct filled *filled;
};

static void note_vtable(struct module_values *module, clew_die variable)
{
    const char *name = clew_die_name(variable);
    uint64_t address;
    if (!name || !strstr(name, "::{vtable}") || !clew_die_address(variable, &address))
        return;
    struct implementer *known = table_get(&module->implementers, address);
    if (known && strcmp(known->vtable_name, name) != 0)
        known->type = (clew_die){0};
    if (known || !(known = ARENA_NEW(module->arena, struct implementer)))
        return;
    *known = (struct implementer){
        clew_die_own_attribute(clew_die_type(variable), DW_AT_containing_type).die, name,
        .arena = module->arena};
    table_put(&module->implementers, address, known, module->arena);
}

/* No symbol or index leads to a vtable. */
static void find_vtables(struct module_values *module)
{
    clew_unit unit;
    for (size_t i = 0; clew_dwarf_unit(module->dwarf, i, &unit); i++) {
        if (language_of(unit.root, NULL) != &language_rust)
            continue;
        for (clew_die die = clew_die_child(unit.root); die.tag; die = clew_die_sibling(die)) {
            if (die.tag == DW_TAG_variable)
                note_vtable(module, die);
        }
    }
    module->knows_implementers = true;
}

static struct implementer *implementer_of(clew_target *target, uint64_t vtable)
{
    const clew_loaded_module *loaded = target_module_at(target, vtable);
    struct module_values *module = loaded ? values_of_module(target, loaded->module) : NULL;
    if (!module || !module->dwarf)
        return NULL;
    if (!module->knows_implementers)
        find_vtables(module);
    struct implementer *known = table_get(&module->implementers, vtable - loaded->bias);
    return known && known->type.tag ? known : NULL;
}

/* DWARF gives the last member the offset that it would have if the object needed no alignment. */
static struct type *with_last_member(clew_target *target, struct type *open, struct type *last_type,
                                     uint64_t alignment, struct arena *arena)
{
    const struct members *stated = type_members(target, open);
    struct type *type = arena_copy(arena, open, sizeof *open);
    struct members *members = arena_copy(arena, stated, sizeof *stated);
    struct member *items = arena_copy(arena, stated->items, stated->count * sizeof *items);
    if (!type || !members || !items)
        return NULL;
    struct member *last = &items[stated->count - 1];
    uint64_t offset = align_up(last->stated.bit_offset / 8, alignment);
    last->stated.bit_offset = 8 * offset;
    last->type = last_type;
    members->items = items;
    type->members = members;
    type->bare = type;
    type->size = offset + last_type->size;
    return type;
}

/* NULL unless `open` is a trait object or ends in one. */
static struct type *filled_with(clew_target *target, struct implementer *implementer,
                                struct type *open, uint64_t alignment, unsigned depth)
{
    if (!open || open->kind != CLEW_KIND_STRUCT || depth == MOST_TYPE_DEPTH)
        return NULL;
    if (rust_is_trait_name(open->name))
        return type_in_language(target, implementer->type, &language_rust);
    for (const struct filled *known = implementer->filled; known; known = known->next) {
        if (known->open == open)
            return known->type;
    }
    const struct members *members = type_members(target, open);
    struct member *last = members->count ? &members->items[members->count - 1] : NULL;
    struct type *end =
        filled_with(target, implementer, member_type(target, open, last), alignment, depth + 1);
    struct filled *filled = end ? ARENA_NEW(implementer->arena, struct filled) : NULL;
    if (!filled)
        return NULL;
    *filled =
        (struct filled){open, with_last_member(target, open, end, alignment, implementer->arena),
                        implementer->filled};
    implementer->filled = filled;
    return filled->type;
}

clew_value *rust_trait_object(clew_value *pointer)
{
    uint64_t address, vtable;
    if (!value_field_word(pointer, "pointer", &address) ||
        !value_field_word(pointer, "vtable", &vtable))
        return NULL;
    clew_target *target = pointer->target;
    struct implementer *implementer = implementer_of(target, vtable);
    clew_value *thin = value_field(pointer, "pointer");
    if (!implementer || !thin)
        return NULL;
    uint64_t alignment = max_u64(word_or_zero(target, vtable, ALIGNMENT_SLOT), 1);
    struct type *open = type_target(target, thin->type);
    return value_at(target, filled_with(target, implementer, open, alignment, 0), address);
}

static bool print_object(struct printer *printer, clew_value *pointer)
{
    clew_value *object = rust_trait_object(pointer);
    if (!object)
        return false;
    write_hex(printer->writer, object->address, 1);
    write_string(printer->writer, " -> ");
    print_pointee(printer, object);
    return true;
}

const struct view rust_trait_view = {CLEW_KIND_HOLDER, .content = rust_trait_object, print_object};
