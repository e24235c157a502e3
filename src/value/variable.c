/* The values of variables, and a frame's lists of them. */
#include "dwarf/operations.h"
#include "dwarf/type_size.h"
#include "value/language.h"
#include "value/location.h"

static clew_value *constant_value(struct setting setting, struct type *type,
                                  clew_attribute constant)
{
    clew_target *target = setting.target;
    if (constant.kind == CLEW_ATTRIBUTE_BLOCK || constant.kind == CLEW_ATTRIBUTE_EXPRESSION)
        return value_from_bytes(target, type, (struct span){constant.bytes, constant.number});
    if (constant.kind == CLEW_ATTRIBUTE_STRING)
        return value_from_bytes(
            target, type,
            (struct span){(const uint8_t *)constant.string, strlen(constant.string) + 1});
    bool is_address = constant.kind == CLEW_ATTRIBUTE_ADDRESS;
    if (!(is_constant(&constant) || is_address) || type->size > WIDEST_NUMBER)
        return value_missing(target, type, CLEW_VALUE_OPTIMIZED_OUT);
    uint8_t bytes[WIDEST_NUMBER];
    store_in_order(is_big_endian(target, type), bytes, type->size,
                   extend_bits(constant.number + (is_address ? setting.bias : 0), 64,
                               constant.kind == CLEW_ATTRIBUTE_SIGNED));
    return value_from_bytes(target, type, (struct span){bytes, type->size});
}

static bool read_bound(struct setting setting, clew_attribute bound, uint64_t *number)
{
    *number = bound.number;
    if (bound.kind == CLEW_ATTRIBUTE_DIE)
        return value_word(value_of_die(setting, bound.die), number);
    if (bound.kind != CLEW_ATTRIBUTE_EXPRESSION)
        return is_constant(&bound);
    struct operand result;
    struct expression expression = {bound.owner, {bound.bytes, bound.number}};
    bool is_known = !evaluate_operand(setting, expression, NULL, &result);
    *number = result.word;
    return is_known;
}

static bool read_length(struct setting setting, clew_die subrange, uint64_t *length)
{
    clew_attribute count = clew_die_attribute(subrange, DW_AT_count);
    clew_attribute lower = clew_die_attribute(subrange, DW_AT_lower_bound);
    uint64_t first = first_index(subrange.unit);
    if (!read_bound(setting, count.kind ? count : clew_die_attribute(subrange, DW_AT_upper_bound),
                    length) ||
        (!count.kind && lower.kind && !read_bound(setting, lower, &first)))
        return false;
    *length += count.kind ? 0 : 1 - first;
    uint64_t mask = all_ones(target_arch(setting.target)->address_size);
    *length &= mask;
    /* Fortran has empty arrays such as 5 to 1. */
    if (!count.kind && *length > mask / 2)
        *length = 0;
    return true;
}

/* It stays variable if a bound is optimized out. Its rows may still be known. */
static struct type *with_lengths(struct setting setting, struct type *type)
{
    if (!type || !type->is_variable)
        return type;
    struct type *element = with_lengths(setting, type->bare->target);
    uint64_t length;
    if (!element || element->is_variable)
        return type;
    if (!read_length(setting, type->bound, &length))
        return type_make(setting.target, (struct type){CLEW_KIND_ARRAY, type->language,
                                                       .is_variable = true, .target = element});
    return type_array_of(setting.target, element, length);
}

struct type *type_in_frame(clew_frame *frame, struct type *type)
{
    return frame && type && type->is_variable ? with_lengths(setting_of(frame), type) : type;
}

static void prepare(struct setting setting, struct variable *variable)
{
    const struct call *call = frame_call(setting.frame);
    const struct language *language =
        language_of(variable->die, call ? call->language : &language_cxx);
    variable->type = type_in_language(setting.target, clew_die_type(variable->die), language);
    variable->location =
        location_at(variable->die, setting.frame ? setting.frame->activation->spot : NULL);
}

static bool is_just_entry_value(struct span location)
{
    return location.size == 4 && location.data[3] == DW_OP_stack_value &&
           (location.data[0] == DW_OP_entry_value || location.data[0] == DW_OP_GNU_entry_value);
}

/*
 * clang leaves a variable in a scratch register until a call has returned. The call's site may say
 * what was in that. And only an argument that was never changed becomes its entry value afterwards.
 * NULL if the variable is not lost in this way, or stays so.
 */
static clew_value *value_lost_to_call(struct setting setting, const struct variable *variable)
{
    const struct activation *activation = setting.frame ? setting.frame->activation : NULL;
    struct span stated = variable->location.bytes;
    if (!activation || activation->state.pc_is_exact || !activation->spot ||
        activation->spot->is_from_gcc || stated.size != 1)
        return NULL;
    uint64_t number = (uint64_t)stated.data[0] - DW_OP_reg0;
    struct operand passed;
    if (number > DW_OP_reg31 - DW_OP_reg0 || !frame_get_word(setting.frame, number, &passed.word))
        return NULL;
    if (type_is_number(variable->type) && variable->type->size <= sizeof passed.word &&
        value_passed(setting, number, &passed))
        return value_from_bits(setting.target, variable->type, passed.word);
    struct expression after =
        expression_at(variable->die, DW_AT_location, activation->spot->address + 1);
    return variable->die.tag == DW_TAG_formal_parameter && is_just_entry_value(after.bytes)
               ? value_at_location(setting, variable->type, after)
               : NULL;
}

clew_value *value_of_variable(struct setting setting, struct variable *variable)
{
    if (!variable->type)
        prepare(setting, variable);
    struct type *type = with_lengths(setting, variable->type);
    if (!type)
        return NULL;
    clew_value *value = value_lost_to_call(setting, variable);
    if (value)
        value->frame = setting.frame;
    else if (variable->location.bytes.size)
        value = value_at_location(setting, type, variable->location);
    else
        value = constant_value(setting, type, clew_die_attribute(variable->die, DW_AT_const_value));
    if (variable->is_escaped)
        value = value_dereference(value);
    if (value)
        value->name = variable->name;
    return value;
}

clew_value *value_of_die(struct setting setting, clew_die die)
{
    struct variable variable = {.die = die, .name = clew_die_name(die)};
    if (!die.tag)
        return NULL;
    prepare(setting, &variable);
    /* Otherwise an array could be its own bound. */
    if (variable.type && variable.type->is_variable)
        return value_missing(setting.target, variable.type, CLEW_VALUE_UNAVAILABLE);
    return value_of_variable(setting, &variable);
}

static struct call *listed_call(clew_frame *frame)
{
    struct call *call = frame_call(frame);
    if (call)
        spot_list_variables(frame->activation->spot, call);
    return call;
}

static clew_value *shown(clew_frame *frame, const struct call *call, struct variable *variable)
{
    clew_value *value = value_of_variable(setting_of(frame), variable);
    return value && call->language->adjust_variable
               ? call->language->adjust_variable(frame, variable->die, value)
               : value;
}

static clew_value_list list_variables(clew_frame *frame, bool wants_arguments)
{
    struct call *call = listed_call(frame);
    if (!call)
        return (clew_value_list){0};
    size_t first = wants_arguments ? call->local_count : 0;
    size_t end = wants_arguments ? call->count : call->local_count;
    clew_value **values =
        ARENA_ARRAY(value_arena(clew_frame_target(frame)), clew_value *, end - first);
    size_t count = 0;
    for (size_t i = first; values && i < end; i++) {
        values[count] = shown(frame, call, &call->variables[i]);
        count += values[count] != NULL;
    }
    return (clew_value_list){values, count};
}

clew_value_list clew_frame_args(clew_frame *frame)
{
    return list_variables(frame, true);
}

clew_value_list clew_frame_locals(clew_frame *frame)
{
    return list_variables(frame, false);
}

clew_value *frame_variable(clew_frame *frame, const char *name)
{
    struct call *call = listed_call(frame);
    clew_value *value = NULL;
    for (size_t i = 0; call && !value && i < call->count; i++) {
        struct variable *variable = &call->variables[i];
        if (variable->name[0] == name[0] && strcmp(variable->name, name) == 0)
            value = shown(frame, call, variable);
    }
    return value;
}
