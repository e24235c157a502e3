/* Interfaces and funcs: values whose real shape only the running program tells. */
#include "module/go_table.h"
#include "value/go/go.h"
#include "value/memory.h"

/* The data word is the value itself. Go 1.26 moved this bit from the kind to the flags. */
#define IS_DIRECT (1 << 5)
#define KIND_MASK (IS_DIRECT - 1)
#define STRING_KIND 24

clew_value *go_descriptor_of(clew_value *interface)
{
    clew_value *table = value_field(interface, "tab");
    uint64_t address;
    if (!table)
        return value_field(interface, "_type");
    if (!value_word(table, &address) || !address)
        return table;
    table = value_dereference(table);
    clew_value *descriptor = value_field(table, "Type");
    return descriptor ? descriptor : value_field(table, "_type");
}

/* DWARF has told where descriptors are since Go 1.11. Before, there is only the name to go by. */
static struct type *described_type(clew_value *descriptor)
{
    clew_target *target = descriptor->target;
    clew_die near = descriptor->type->die;
    struct type *type = go_runtime_type(target, near, descriptor->address);
    bool is_linked =
        clew_die_own_attribute(descriptor->type->bare->die, DW_AT_GO_runtime_type).kind;
    const char *name = type || is_linked ? NULL : go_descriptor_name(descriptor);
    clew_die named = name ? type_die_named(target, near.dwarf->module, name) : (clew_die){0};
    return named.tag ? type_in_language(target, named, &language_go) : type;
}

static clew_value *dynamic_value(clew_value *interface)
{
    clew_value *pointer = go_descriptor_of(interface);
    uint64_t address, kind, flags;
    if (!value_word(pointer, &address) || !address)
        return NULL;
    clew_value *descriptor = value_dereference(pointer);
    if (!go_descriptor_field(descriptor, "kind", "Kind_", &kind) ||
        !go_descriptor_field(descriptor, "tflag", "TFlag", &flags))
        return NULL;
    struct type *type = described_type(descriptor);
    clew_value *data = value_field(interface, "data");
    if (!type || !data)
        return NULL;
    if ((kind | flags) & IS_DIRECT)
        return value_part(data, type, 0);
    return value_word(data, &address)
               ? value_at(data->target, type, address)
               : value_missing(data->target, type, clew_value_state_of(data));
}

clew_value *go_underlying_content(clew_value *interface, clew_value *descriptor)
{
    /* In the order of reflect.Kind. */
    static const char *const names[KIND_MASK + 1] = {
        NULL,      "bool",    "int",     "int8",      "int16",      "int32",
        "int64",   "uint",    "uint8",   "uint16",    "uint32",     "uint64",
        "uintptr", "float32", "float64", "complex64", "complex128", [STRING_KIND] = "string"};
    clew_target *target = interface->target;
    uint64_t kind, address;
    if (!go_descriptor_field(descriptor, "kind", "Kind_", &kind) || !names[kind & KIND_MASK] ||
        !value_field_word(interface, "data", &address))
        return NULL;
    clew_die die =
        type_die_named(target, descriptor->type->die.dwarf->module, names[kind & KIND_MASK]);
    return die.tag ? value_at(target, type_in_language(target, die, &language_go), address) : NULL;
}

const struct view go_interface_view = {CLEW_KIND_HOLDER, .content = dynamic_value,
                                       .print = go_print};

/* A closure starts with the address of its code. */
static clew_die function_of(clew_value *function, uint64_t *closure, uint64_t *code)
{
    clew_target *target = function->target;
    *code = 0;
    if (!value_word(function, closure) || !*closure || !target_read_word(target, *closure, code))
        return (clew_die){0};
    struct region region = space_mapping_at(target->space, *code);
    struct module_values *module = values_of_module(target, region.module);
    return module ? clew_dwarf_function_at(module->dwarf, *code - region.bias) : (clew_die){0};
}

const char *go_function_name(clew_value *function)
{
    struct address_space *space = &function->target->space->unwinding;
    uint64_t closure, address;
    struct go_code code;
    const char *name = clew_die_name(function_of(function, &closure, &address));
    return !name && space->find_go_code(space, address, &code) ? code.name : name;
}

/* Go has described them since 1.23. */
static void each_captured(clew_value *function, struct visit *visit)
{
    clew_target *target = function->target;
    uint64_t closure, code;
    for (clew_die die = clew_die_child(function_of(function, &closure, &code)); die.tag;
         die = clew_die_sibling(die)) {
        clew_attribute offset = clew_die_attribute(die, DW_AT_GO_closure_offset);
        const char *name = offset.kind ? clew_die_name(die) : NULL;
        if (!name)
            continue;
        struct type *type = type_in_language(target, clew_die_type(die), &language_go);
        clew_value *value = value_at(target, type, closure + offset.number);
        if (name[0] == '&') {
            value = value_dereference(value);
            name++;
        }
        if (!visit_child(visit, (clew_child){name, .value = value_named(value, name)}))
            return;
    }
}

const struct view go_function_view = {CLEW_KIND_FUNCTION, .each_child = each_captured,
                                      .print = go_print};
