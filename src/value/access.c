/* From a value to its members, elements and pointee. */
#include "query/types.h"
#include "value/language.h"
#include "value/location.h"
#include "value/pieces.h"

/* Bases and anonymous members that are searched for one name. */
#define MOST_RECORDS 1000

#define LONGEST_STEP 64

static clew_value *static_member(clew_value *record, struct member *member)
{
    clew_target *target = record->target;
    if (clew_die_own_attribute(member->die, DW_AT_const_value).kind)
        return value_of_die((struct setting){.target = target}, member->die);
    char name[MOST_NAME_SIZE];
    struct writer writer = writer_to_string(name, sizeof name);
    write_string(&writer, "::");
    write_qualified_name(&writer, member->die);
    clew_value *value =
        clew_target_find(target, clew_frame_thread(record->frame), writer_string(&writer));
    return value ? value
                 : value_missing(target, member_type(target, record->type, member),
                                 CLEW_VALUE_OPTIMIZED_OUT);
}

/* A virtual base's place is in the vtable, and GNU C has members after a variable-length array. */
static clew_value *computed_member(clew_value *record, struct member *member, struct type *type)
{
    uint64_t address;
    struct operand base;
    struct setting setting =
        record->frame ? setting_of(record->frame) : (struct setting){.target = record->target};
    clew_value_state state =
        clew_value_address(record, &address)
            ? evaluate_operand(setting, expression_at(member->die, DW_AT_data_member_location, 0),
                               &address, &base)
            : CLEW_VALUE_OPTIMIZED_OUT;
    return state ? value_missing(record->target, type, state)
                 : value_at(record->target, type, base.word);
}

clew_value *value_member(clew_value *record, struct member *member)
{
    if (!record || !member)
        return NULL;
    const clew_member *stated = &member->stated;
    if (stated->is_static)
        return value_named(static_member(record, member), stated->name);
    struct type *type =
        type_in_frame(record->frame, member_type(record->target, record->type, member));
    if (!stated->has_offset)
        return value_named(computed_member(record, member, type), stated->name);
    clew_value *value = value_part(record, type, stated->bit_offset / 8);
    if (value) {
        value->name = stated->name;
        value->bit_offset += stated->bit_offset % 8;
        value->bit_size = stated->bit_size;
    }
    return value;
}

static clew_value *search_record(clew_value *record, const char *name, unsigned *left)
{
    if (!record || !kind_is_record(record->type->kind) || !*left)
        return NULL;
    --*left;
    clew_value *found = value_member(record, type_member(record->target, record->type, name));
    const struct members *members = type_members(record->target, record->type);
    for (size_t i = 0; !found && i < members->count; i++) {
        if (!members->items[i].stated.name)
            found = search_record(value_member(record, &members->items[i]), name, left);
    }
    return found;
}

clew_value *value_field(clew_value *record, const char *name)
{
    unsigned left = MOST_RECORDS;
    return search_record(record, name, &left);
}

bool value_field_word(clew_value *record, const char *name, uint64_t *word)
{
    return value_word(value_field(record, name), word);
}

/* The pointee may be a variable of a function that this one is inlined in, but is in its frame. */
static clew_value *implicit_pointee(clew_value *pointer, struct type *type, int64_t index)
{
    struct piece piece = piece_at(pointer, 0, 8 * pointer->type->size);
    clew_value *whole =
        pointer->frame ? value_of_die(setting_of(pointer->frame), piece.pointee) : NULL;
    if (whole && piece.pointee.tag == DW_TAG_dwarf_procedure)
        whole = value_at_location(setting_of(pointer->frame),
                                  type_array_of(pointer->target, type, UINT16_MAX),
                                  expression_at(piece.pointee, DW_AT_location, 0));
    return whole ? value_part(whole, type, piece.number + (uint64_t)index * type->size)
                 : value_missing(pointer->target, type, CLEW_VALUE_OPTIMIZED_OUT);
}

static clew_value *pointee_at(clew_value *pointer, int64_t index)
{
    if (!pointer || !kind_is_address(pointer->type->kind) || !type_is_number(pointer->type))
        return NULL;
    clew_target *target = pointer->target;
    struct type *type = type_in_frame(pointer->frame, type_target(target, pointer->type));
    if (!type || type->kind == CLEW_KIND_VOID)
        return NULL;
    if (index && !type_has_size(type))
        return value_missing(target, type, CLEW_VALUE_OPTIMIZED_OUT);
    wide_integer address;
    clew_value_state state = value_bits(pointer, &address);
    if (state == CLEW_VALUE_SYNTHETIC)
        return implicit_pointee(pointer, type, index);
    clew_value *pointee =
        state ? value_missing(target, type, state)
              : value_at(target, type, (uint64_t)address + (uint64_t)index * type->size);
    if (pointee)
        pointee->frame = pointer->frame;
    return pointee;
}

clew_value *value_dereference(clew_value *pointer)
{
    return pointee_at(pointer, 0);
}

clew_value *value_path(clew_value *record, const char *path)
{
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
        char name[LONGEST_STEP] = {0};
        memcpy(name, path, min_u64((size_t)(dot - path), sizeof name - 1));
        record = value_field(record, name);
    }
    return value_field(record, path);
}

clew_value *value_array_from(clew_value *pointer, struct type *element, uint64_t length)
{
    clew_value *first = value_dereference(pointer);
    if (!first)
        return NULL;
    return value_part(first, type_array_of(first->target, element ? element : first->type, length),
                      0);
}

clew_value *value_referent(clew_value *value)
{
    return value && value->type->kind == CLEW_KIND_REFERENCE ? value_dereference(value) : value;
}

clew_value *clew_value_pointee(clew_value *value)
{
    const struct view *view = value ? value->type->view : NULL;
    if (view && view->content)
        return view->content(value);
    if (value && value->type->kind == CLEW_KIND_ARRAY)
        return clew_value_element(value, 0);
    return value_dereference(value);
}

static bool take_child(void *found, clew_child child)
{
    *(clew_value **)found = child.value;
    return false;
}

static clew_value *nth_child(clew_value *value, uint64_t index)
{
    clew_value *found = NULL;
    value_each_child(value,
                     &(struct visit){.skipped = index, .visitor = take_child, .context = &found});
    return found;
}

clew_value *clew_value_element(clew_value *value, int64_t index)
{
    value = value_referent(value);
    clew_value_kind kind = clew_value_kind_of(value);
    if (kind == CLEW_KIND_STRING || kind == CLEW_KIND_SEQUENCE)
        return index < 0 ? NULL : nth_child(value, (uint64_t)index);
    if (value && value->type->view && value->type->view->pointer)
        value = value->type->view->pointer(value);
    if (kind != CLEW_KIND_ARRAY)
        return pointee_at(value, index);
    struct type *element = type_target(value->target, value->type);
    if (element && index && !type_has_size(element))
        return value_missing(value->target, element, CLEW_VALUE_OPTIMIZED_OUT);
    return element ? value_part(value, element, (uint64_t)index * element->size) : NULL;
}

struct named_search {
    const char *name;
    clew_value *found;
};

static bool take_if_named(void *context, clew_child child)
{
    struct named_search *search = context;
    if (child.name && strcmp(child.name, search->name) == 0)
        search->found = child.value;
    return !search->found;
}

static clew_value *own_member(clew_value *value, const char *name)
{
    struct named_search search = {name, value_field(value, name)};
    if (!search.found && clew_value_kind_of(value) == CLEW_KIND_HOLDER &&
        value->type->view->each_child)
        value_each_child(value, &(struct visit){.visitor = take_if_named, .context = &search});
    return search.found ? search.found : value_field(clew_value_dynamic(value), name);
}

clew_value *clew_value_member(clew_value *value, const char *name)
{
    value = value_referent(value);
    clew_value *member = own_member(value, name);
    return member ? member : own_member(clew_value_pointee(value), name);
}
