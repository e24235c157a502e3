/*
 * What a function has just returned. Go gives each argument, and then each result, registers for
 * all its scalars if enough are left, and else a place on the stack.
 */
#include <elf.h>

#include "query/types.h"
#include "value/frame.h"
#include "value/go/go.h"

#define MOST_REGISTERS_OF_A_CLASS 16

/* Registers go by DWARF's numbers. */
static const struct convention {
    uint16_t machine;
    uint8_t integer_count;
    uint8_t integers[MOST_REGISTERS_OF_A_CLASS];
    uint8_t real_count;
    uint8_t first_real;
    uint8_t stack_offset; /* of the arguments, from the caller's stack pointer */
} conventions[] = {
    {EM_X86_64, 9, {0, 3, 2, 5, 4, 8, 9, 10, 11}, 15, 17, 0},
    {EM_AARCH64, 16, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, 16, 64, 8},
};

struct assignment {
    clew_target *target;
    struct convention convention;
    uint8_t integers_used;
    uint8_t reals_used;
    uint64_t stack_used;

    /* Of the parameter in hand. Each register may follow some padding. */
    struct piece pieces[4 * MOST_REGISTERS_OF_A_CLASS];
    size_t piece_count;
    uint64_t covered;
    uint64_t alignment;
    bool needs_stack;
    unsigned steps;
};

static void assign_scalar(struct assignment *state, uint64_t offset, uint64_t size, bool is_real)
{
    const struct convention *convention = &state->convention;
    state->alignment = max_u64(state->alignment, min_u64(size, sizeof(uint64_t)));
    state->needs_stack |=
        offset < state->covered || (is_real ? state->reals_used == convention->real_count
                                            : state->integers_used == convention->integer_count);
    if (state->needs_stack)
        return;
    if (offset > state->covered)
        state->pieces[state->piece_count++] = (struct piece){
            PIECE_MISSING, CLEW_VALUE_OPTIMIZED_OUT, .bit_size = 8 * (offset - state->covered)};
    uint64_t number = is_real ? (uint64_t)convention->first_real + state->reals_used++
                              : convention->integers[state->integers_used++];
    state->pieces[state->piece_count++] =
        (struct piece){PIECE_REGISTER, .bit_size = 8 * size, .number = number};
    state->covered = offset + size;
}

/* Goes on after the registers have run out, to learn the alignment. */
static void assign_parts(struct assignment *state, struct type *type, uint64_t offset)
{
    if (!type || ++state->steps > 16 * MOST_TYPE_DEPTH)
        return;
    if (type->kind == CLEW_KIND_STRUCT) {
        const struct members *members = type_members(state->target, type);
        for (struct member *member = members->items; member < members->items + members->count;
             member++)
            assign_parts(state, member_type(state->target, type, member),
                         offset + member->stated.bit_offset / 8);
    } else if (type->kind == CLEW_KIND_ARRAY) {
        state->needs_stack |= type->length > 1;
        if (type->length)
            assign_parts(state, type_target(state->target, type), offset);
    } else if (type->kind == CLEW_KIND_COMPLEX) {
        assign_scalar(state, offset, type->size / 2, true);
        assign_scalar(state, offset + type->size / 2, type->size / 2, true);
    } else {
        assign_scalar(state, offset, type->size, type->kind == CLEW_KIND_FLOAT);
    }
}

/* The value that the parameter has if its turn is now. `stack` is where the arguments start. */
static clew_value *assign(struct assignment *state, clew_frame *frame, clew_die parameter,
                          uint64_t stack)
{
    struct type *type = type_in_language(state->target, clew_die_type(parameter), &language_go);
    const char *name = clew_die_name(parameter);
    /* One that escapes is described by its address, but is passed by value. */
    if (name && name[0] == '&') {
        type = type_target(state->target, type);
        name++;
    }
    if (!type)
        return NULL;
    uint8_t integers_used = state->integers_used, reals_used = state->reals_used;
    state->piece_count = state->covered = state->steps = 0;
    state->alignment = 1;
    state->needs_stack = type->size == 0;
    assign_parts(state, type, 0);
    if (!state->needs_stack)
        return value_named(value_in_pieces(frame, type, state->pieces, state->piece_count), name);
    state->integers_used = integers_used;
    state->reals_used = reals_used;
    uint64_t offset = align_up(state->stack_used, state->alignment);
    state->stack_used = offset + type->size;
    return value_named(value_at(state->target, type, stack + offset), name);
}

static bool is_result(clew_die parameter)
{
    return clew_die_attribute(parameter, DW_AT_variable_parameter).number != 0;
}

/* Without that word, all is passed on the stack: before Go 1.17, or 1.18 on AArch64. */
static bool uses_registers(clew_die function)
{
    const char *producer =
        clew_die_own_attribute(clew_die_unit(function).root, DW_AT_producer).string;
    return producer && strstr(producer, "regabi");
}

static bool begin(struct assignment *state, clew_target *target, clew_die function)
{
    *state = (struct assignment){.target = target};
    for (size_t i = 0; i < COUNT_OF(conventions); i++) {
        if (conventions[i].machine == target_arch(target)->machine)
            state->convention = conventions[i];
    }
    if (!uses_registers(function))
        state->convention.integer_count = state->convention.real_count = 0;
    return state->convention.machine != 0;
}

clew_value_list go_returned(clew_frame *frame, clew_die function)
{
    clew_target *target = clew_frame_target(frame);
    struct assignment state;
    bool is_known = begin(&state, target, function);
    uint64_t stack =
        frame_sp(target_arch(target), &frame->activation->state) + state.convention.stack_offset;
    const char *before = NULL;
    struct vector results = vector_in(value_arena(target));
    for (clew_die die = clew_die_child(function); die.tag; die = clew_die_sibling(die)) {
        if (die.tag != DW_TAG_formal_parameter || go_is_repeated_result(clew_die_name(die), before))
            continue;
        before = clew_die_name(die);
        if (is_result(die) && !results.count) {
            state.integers_used = state.reals_used = 0;
            state.stack_used = align_up(state.stack_used, target_arch(target)->address_size);
        }
        clew_value *value = assign(&state, frame, die, stack);
        if (!value)
            return (clew_value_list){0};
        if (!is_result(die))
            continue;
        clew_value *kept = is_known ? value_snapshot(value)
                                    : value_missing(target, value->type, CLEW_VALUE_UNAVAILABLE);
        if (!(kept = value_named(kept, value->name)) || !VECTOR_PUSH(&results, kept))
            return (clew_value_list){0};
    }
    return (clew_value_list){results.items, results.count};
}
