/* DWARF 5's typed stack, with which gcc computes floats and integers of other widths. */
#include "dwarf/operations.h"
#include "value/location.h"

static const struct type generic_types[] = {
    {.kind = CLEW_KIND_INTEGER, .size = 4},
    {.kind = CLEW_KIND_INTEGER, .size = 8},
};

static const struct type *generic_type(const struct machine *machine)
{
    return &generic_types[machine->evaluator->address_size == 8];
}

static const struct type *read_type(struct machine *machine)
{
    struct run *run = run_of(machine);
    uint64_t offset = cursor_uleb(&machine->cursor);
    const struct type *type =
        offset ? type_from_die(run->setting.target, run_die_at(run, offset)) : NULL;
    bool is_usable = type && type_is_number(type);
    machine_require(machine, !offset || is_usable, EVALUATION_INVALID);
    return is_usable ? type : generic_type(machine);
}

static void push_number(struct machine *machine, const struct type *type, wide_integer bits)
{
    struct typed_number number = {type, extend_as(type, bits)};
    struct operand operand = {.word = (uint64_t)number.bits};
    if (type != generic_type(machine)) {
        operand.typed =
            arena_copy(value_arena(run_of(machine)->setting.target), &number, sizeof number);
        machine_require(machine, operand.typed, EVALUATION_INVALID);
    }
    machine_push(machine, operand);
}

static struct typed_number pop_number(struct machine *machine)
{
    struct operand top = machine_pop(machine);
    return top.typed ? *top.typed : (struct typed_number){generic_type(machine), top.word};
}

static wide_integer combine_reals(struct machine *machine, uint8_t operation,
                                  const struct type *type, wide_integer a_bits, wide_integer b_bits)
{
    const clew_target *target = run_of(machine)->setting.target;
    long double a = real_from_bits(target, type, a_bits);
    long double b = real_from_bits(target, type, b_bits);
    if (is_comparison(operation))
        return comparison_holds(operation, (a < b), a == b, (a > b));
    if (operation == DW_OP_neg || operation == DW_OP_abs)
        return real_to_bits(target, type, operation == DW_OP_neg ? -a : __builtin_fabsl(a));
    int sign = operation == DW_OP_plus    ? '+'
               : operation == DW_OP_minus ? '-'
               : operation == DW_OP_mul   ? '*'
                                          : '/';
    machine_require(machine, sign != '/' || operation == DW_OP_div, EVALUATION_INVALID);
    return real_to_bits(target, type, compute_reals(sign, type, a, b));
}

static bool run_arithmetic(struct machine *machine, uint8_t operation)
{
    unsigned count = operand_count(operation);
    const struct operand *end = machine->stack + machine->depth;
    if (!count || machine->depth < count || !(end[-1].typed || (count == 2 && end[-2].typed)))
        return false;
    struct typed_number b = pop_number(machine);
    struct typed_number a = count == 2 ? pop_number(machine) : b;
    /* An entry value comes from a call site, which may have left it untyped. */
    const struct type *type = a.type == generic_type(machine) ? b.type : a.type;
    if (operation == DW_OP_plus_uconst)
        b.bits = cursor_uleb(&machine->cursor);
    struct integers integers = {a.bits, b.bits, 8 * type->size, type->is_signed};
    wide_integer result;
    if (type->kind == CLEW_KIND_FLOAT)
        result = combine_reals(machine, operation, type, a.bits, b.bits);
    else
        machine_require(machine, compute_integers(operation, integers, &result),
                        EVALUATION_INVALID);
    push_number(machine, is_comparison(operation) ? generic_type(machine) : type, result);
    return true;
}

static void push_bytes(struct machine *machine, const struct type *type, const uint8_t *bytes,
                       size_t size)
{
    struct run *run = run_of(machine);
    machine_require(machine, size <= WIDEST_NUMBER, EVALUATION_INVALID);
    bool is_there = !run->state && !machine->outcome && bytes;
    push_number(machine, type, is_there ? load_integer(run->setting.target, bytes, size) : 1);
}

void retype_top(struct machine *machine, bool converts)
{
    struct typed_number number = pop_number(machine);
    const struct type *type = read_type(machine);
    if (converts)
        number.bits = convert_bits(run_of(machine)->setting.target, number.bits, number.type, type);
    push_number(machine, type, number.bits);
}

bool run_typed_operation(struct machine *machine, uint8_t operation)
{
    struct run *run = run_of(machine);
    struct cursor *cursor = &machine->cursor;
    struct register_bytes bytes = {0};
    if (operation == DW_OP_const_type || operation == DW_OP_GNU_const_type) {
        const struct type *type = read_type(machine);
        struct span constant = cursor_bytes(cursor, cursor_u8(cursor));
        push_bytes(machine, type, constant.data, constant.size);
    } else if (operation == DW_OP_regval_type || operation == DW_OP_GNU_regval_type) {
        uint64_t number = cursor_uleb(cursor);
        const struct type *type = read_type(machine);
        run_note(run, frame_get_register(run->setting.frame, number, &bytes));
        narrow_if_x87(run->setting.target, number, type->size, &bytes);
        /* gcc names only the first of a pair, and not in DWARF's order. */
        if (bytes.size < type->size)
            run_note(run, CLEW_VALUE_UNAVAILABLE);
        push_bytes(machine, type, bytes.data, bytes.size);
    } else if (operation == DW_OP_deref_type || operation == DW_OP_GNU_deref_type) {
        bytes.size = min_u64(cursor_u8(cursor), sizeof bytes.data);
        if (!target_read(run->setting.target, machine_pop(machine).word, bytes.data, bytes.size))
            run_note(run, CLEW_VALUE_UNREADABLE);
        push_bytes(machine, read_type(machine), bytes.data, bytes.size);
    } else if (operation == DW_OP_convert || operation == DW_OP_GNU_convert) {
        retype_top(machine, true);
    } else if (operation == DW_OP_reinterpret || operation == DW_OP_GNU_reinterpret) {
        retype_top(machine, false);
    } else {
        return run_arithmetic(machine, operation);
    }
    return true;
}
