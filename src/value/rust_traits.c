/* Trait objects. rustc describes each vtable as a variable, whose type names the implementer. */
#include "value/rust.h"
#include "value/symbols.h"

/* After the destructor and the size. */
#define ALIGNMENT_SLOT 2

struct implementer {
    clew_die type; /* none if several types share the vtable, their code being the same */
    const char *vtable_name;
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
        clew_die_own_attribute(clew_die_type(variable), DW_AT_containing_type).die, name};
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

static struct type *implementer_of(clew_target *target, uint64_t vtable)
{
    const clew_loaded_module *loaded = target_module_at(target, vtable);
    struct module_values *module = loaded ? values_of_module(target, loaded->module) : NULL;
    if (!module || !module->dwarf)
        return NULL;
    if (!module->knows_implementers)
        find_vtables(module);
    const struct implementer *known = table_get(&module->implementers, vtable - loaded->bias);
    return known && known->type.tag ? type_in_language(target, known->type, &language_rust) : NULL;
}

clew_value *rust_trait_object(clew_value *pointer, uint64_t header_size)
{
    uint64_t address, vtable;
    if (!value_field_word(pointer, "pointer", &address) ||
        !value_field_word(pointer, "vtable", &vtable))
        return NULL;
    clew_target *target = pointer->target;
    uint64_t alignment = max_u64(word_or_zero(target, vtable, ALIGNMENT_SLOT), 1);
    return value_at(target, implementer_of(target, vtable),
                    address + align_up(header_size, alignment));
}

static clew_value *object_of(clew_value *pointer)
{
    return rust_trait_object(pointer, 0);
}

static bool print_object(struct printer *printer, clew_value *pointer)
{
    clew_value *object = object_of(pointer);
    if (!object)
        return false;
    write_hex(printer->writer, object->address, 1);
    write_string(printer->writer, " -> ");
    print_pointee(printer, object);
    return true;
}

const struct view rust_trait_view = {CLEW_KIND_HOLDER, .content = object_of, print_object};
