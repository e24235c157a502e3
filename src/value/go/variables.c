/* Which variables a frame of Go shows, under which names and with which types. */
#include "value/go/go.h"
#include "value/location.h"

/* A block starts before its variables are declared, and they hold rubbish until then. */
static bool is_declared(clew_frame *frame, clew_die variable)
{
    if (variable.tag != DW_TAG_variable ||
        clew_die_attribute(variable, DW_AT_GO_closure_offset).kind)
        return true;
    size_t index;
    const clew_stack_frame *described = clew_frame_describe(frame, &index);
    if (!described || index >= described->location->frame_count)
        return true;
    uint32_t line = described->location->frames[index].line;
    return !line || clew_die_attribute(variable, DW_AT_decl_line).number < line;
}

/* Those of inner blocks come first. */
static bool is_shadowed(clew_frame *frame, clew_die variable, const char *name)
{
    const struct call *call = frame_call(frame);
    for (const struct variable *inner = call->variables;
         inner < call->variables + call->local_count && !dies_are_same(inner->die, variable);
         inner++) {
        if (strcmp(inner->name, name) == 0 && is_declared(frame, inner->die))
            return true;
    }
    return false;
}

static bool is_repeated(clew_frame *frame, clew_die variable, const char *name)
{
    const struct call *call = frame_call(frame);
    for (size_t i = call->local_count + 1; i < call->count; i++) {
        if (dies_are_same(call->variables[i].die, variable))
            return go_is_repeated_result(name, call->variables[i - 1].name);
    }
    return false;
}

/* Generic code is compiled once for all types of one shape, and is passed the real ones. */
static struct type *type_from_dictionary(clew_frame *frame, clew_die parameter)
{
    clew_attribute index = clew_die_own_attribute(parameter, DW_AT_GO_dict_index);
    clew_target *target = clew_frame_target(frame);
    const struct call *call = frame_call(frame);
    for (size_t i = 0; index.kind && i < call->count; i++) {
        uint64_t dictionary, descriptor;
        if (strcmp(call->variables[i].name, ".dict") == 0 &&
            value_word(value_of_variable(setting_of(frame), &call->variables[i]), &dictionary) &&
            target_read_word(target, dictionary + index.number * target_arch(target)->address_size,
                             &descriptor))
            return go_runtime_type(target, parameter, descriptor);
    }
    return NULL;
}

clew_value *go_adjust_variable(clew_frame *frame, clew_die variable, clew_value *value)
{
    const char *name = value->name;
    bool is_compilers_own = name[0] == '.' || name[0] == '#';
    if (is_compilers_own || is_repeated(frame, variable, name) || !is_declared(frame, variable))
        return NULL;
    struct type *real = type_from_dictionary(frame, value->type->die);
    if (real && real->size == value->type->size)
        value = value_named(value_part(value, real, 0), name);
    if (is_shadowed(frame, variable, name))
        return value_named(value,
                           ARENA_CONCAT(value_arena(clew_frame_target(frame)), "(", name, ")"));
    return value;
}

/* The whole path of the package that a program would import under that name. */
static const char *path_of_package(clew_dwarf *dwarf, struct span package)
{
    clew_unit unit;
    const char *found = NULL;
    for (size_t i = 0; clew_dwarf_unit(dwarf, i, &unit); i++) {
        const char *path = clew_die_name(unit.root);
        const char *stated = clew_die_own_attribute(unit.root, DW_AT_GO_package_name).string;
        if (path && span_equal(span_of_string(path), package))
            return path;
        if (!found && stated && span_equal(span_of_string(stated), package))
            found = path;
    }
    return found;
}

const char *go_global_name(clew_frame *frame, const char *name)
{
    struct arena *arena = value_arena(clew_frame_target(frame));
    clew_die function = clew_frame_function(frame);
    const char *own = clew_die_name(function);
    if (!own)
        return NULL;
    struct span package = {(const uint8_t *)name, go_package_length(name)};
    const char *path =
        package.size
            ? path_of_package(function.dwarf, package)
            : arena_string(arena, (struct span){(const uint8_t *)own, go_package_length(own)});
    return path ? ARENA_CONCAT(arena, path, package.size ? "" : ".", name + package.size) : NULL;
}
