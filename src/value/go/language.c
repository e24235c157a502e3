#include "value/go/go.h"

/* DW_AT_GO_kind: the numbers of reflect.Kind. */
enum {
    KIND_INT = 2,
    KIND_UINTPTR = 12,
    KIND_CHAN = 18,
    KIND_FUNC,
    KIND_INTERFACE,
    KIND_MAP,
    KIND_SLICE = 23,
    KIND_STRING,
};

static const struct view *const views[] = {
    [KIND_CHAN] = &go_channel_view, [KIND_FUNC] = &go_function_view,
    [KIND_MAP] = &go_map_view,      [KIND_INTERFACE] = &go_interface_view,
    [KIND_SLICE] = &go_slice_view,  [KIND_STRING] = &go_string_view,
};

static void recognize(clew_target *target, struct type *type, struct arena *arena)
{
    uint64_t kind = clew_die_own_attribute(type->die, DW_AT_GO_kind).number;
    const struct view *view = kind < COUNT_OF(views) ? views[kind] : NULL;
    bool is_integer = kind >= KIND_INT && kind <= KIND_UINTPTR;
    struct go_type *notes = view || is_integer ? ARENA_NEW(arena, struct go_type) : NULL;
    if (!notes)
        return;
    *notes = (struct go_type){.die = type->die, .constants = vector_in(arena)};
    type->view = view;
    type->layout = notes;
    /* DWARF describes a func as code, but it is a pointer to a closure. */
    if (kind == KIND_FUNC) {
        type->kind = CLEW_KIND_POINTER;
        type->size = target_arch(target)->address_size;
    }
}

struct type *go_part_type(const clew_value *value, unsigned attribute)
{
    const struct go_type *notes = value->type->layout;
    clew_die part = clew_die_own_attribute(notes->die, attribute).die;
    return part.tag ? type_in_language(value->target, part, &language_go) : NULL;
}

const struct language language_go = {
    .id = CLEW_LANGUAGE_GO,
    .calls_keep_no_registers = true,
    .recognize = recognize,
    .print = go_print,
    .adjust_variable = go_adjust_variable,
    .global_name = go_global_name,
    .returned = go_returned,
};
