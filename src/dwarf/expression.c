#include "dwarf/expression.h"

#include "dwarf/arithmetic.h"
#include "dwarf/operations.h"

#define MOST_STEPS 10000

void machine_push(struct machine *machine, struct operand operand)
{
    machine_require(machine, machine->depth < STACK_DEPTH, EVALUATION_INVALID);
    operand.word &= all_ones(machine->evaluator->address_size);
    if (machine->depth < STACK_DEPTH)
        machine->stack[machine->depth++] = operand;
}

static struct operand peek(struct machine *machine, size_t below_top)
{
    machine_require(machine, below_top < machine->depth, EVALUATION_INVALID);
    return below_top < machine->depth ? machine->stack[machine->depth - 1 - below_top]
                                      : (struct operand){0};
}

struct operand machine_pop(struct machine *machine)
{
    struct operand top = peek(machine, 0);
    machine->depth -= machine->depth > 0;
    return top;
}

static void push(struct machine *machine, uint64_t word)
{
    machine_push(machine, (struct operand){.word = word});
}

static uint64_t pop(struct machine *machine)
{
    return machine_pop(machine).word;
}

static void push_register(struct machine *machine, uint64_t number, int64_t offset)
{
    uint64_t value = 0;
    machine_require(machine, machine->evaluator->read_register(machine->evaluator, number, &value),
                    EVALUATION_LACKS_REGISTER);
    push(machine, value + (uint64_t)offset);
}

static void dereference(struct machine *machine, size_t size)
{
    uint64_t address = pop(machine);
    uint64_t value = 0;
    machine_require(machine, size >= 1 && size <= sizeof value, EVALUATION_INVALID);
    if (machine->outcome == EVALUATED)
        machine_require(machine,
                        machine->evaluator->read_memory(machine->evaluator, address, size, &value),
                        EVALUATION_LACKS_MEMORY);
    push(machine, value);
}

static void jump(struct machine *machine, bool is_taken)
{
    int64_t distance = cursor_int(&machine->cursor, 2);
    if (is_taken && !machine->cursor.failed) {
        int64_t target = (machine->cursor.at - machine->expression.data) + distance;
        machine->cursor =
            cursor_at(machine->expression, (uint64_t)target, machine->cursor.big_endian);
    }
}

/* Moves the top entry down under the `count` - 1 below it. */
static void rotate(struct machine *machine, size_t count)
{
    peek(machine, count - 1);
    if (machine->outcome != EVALUATED)
        return;
    struct operand *lowest = &machine->stack[machine->depth - count];
    struct operand top = lowest[count - 1];
    memmove(lowest + 1, lowest, (count - 1) * sizeof *lowest);
    *lowest = top;
}

/* Where a sign matters, an untyped number has one; but not for the remainder. */
static void run_arithmetic(struct machine *machine, uint8_t operation)
{
    unsigned count = operand_count(operation);
    struct integers integers = {.bits = 8 * (uint64_t)machine->evaluator->address_size,
                                .is_signed = operation != DW_OP_mod};
    wide_integer result = 0;
    if (operation == DW_OP_plus_uconst)
        integers.b = cursor_uleb(&machine->cursor);
    else if (count == 2)
        integers.b = pop(machine);
    integers.a = pop(machine);
    machine_require(machine, count && compute_integers(operation, integers, &result),
                    EVALUATION_INVALID);
    push(machine, (uint64_t)result);
}

/* The operations that only push. False for any other. */
static bool run_push(struct machine *machine, uint8_t operation)
{
    struct cursor *cursor = &machine->cursor;
    if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31) {
        push(machine, operation - DW_OP_lit0);
    } else if (operation >= DW_OP_reg0 && operation <= DW_OP_reg31) {
        push_register(machine, operation - DW_OP_reg0, 0);
    } else if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31) {
        push_register(machine, operation - DW_OP_breg0, cursor_sleb(cursor));
    } else if (operation == DW_OP_regx || operation == DW_OP_bregx) {
        uint64_t number = cursor_uleb(cursor);
        push_register(machine, number, operation == DW_OP_bregx ? cursor_sleb(cursor) : 0);
    } else if (operation >= DW_OP_const1u && operation <= DW_OP_const8s) {
        size_t size = (size_t)1 << (operation - DW_OP_const1u) / 2;
        bool is_signed = (operation - DW_OP_const1u) % 2;
        push(machine, is_signed ? (uint64_t)cursor_int(cursor, size) : cursor_uint(cursor, size));
    } else if (operation == DW_OP_constu || operation == DW_OP_consts) {
        push(machine, cursor_leb128(cursor, operation == DW_OP_consts));
    } else if (operation == DW_OP_addr) {
        const struct evaluator *evaluator = machine->evaluator;
        push(machine, cursor_uint(cursor, evaluator->address_size) + evaluator->load_bias);
    } else {
        return false;
    }
    return true;
}

static void run_other(struct machine *machine, uint8_t operation)
{
    switch (operation) {
    case DW_OP_nop:
        break;
    case DW_OP_deref:
        dereference(machine, machine->evaluator->address_size);
        break;
    case DW_OP_deref_size:
        dereference(machine, cursor_u8(&machine->cursor));
        break;
    case DW_OP_dup:
    case DW_OP_over:
        machine_push(machine, peek(machine, operation == DW_OP_over));
        break;
    case DW_OP_pick:
        machine_push(machine, peek(machine, cursor_u8(&machine->cursor)));
        break;
    case DW_OP_drop:
        pop(machine);
        break;
    case DW_OP_swap:
    case DW_OP_rot:
        rotate(machine, operation == DW_OP_swap ? 2 : 3);
        break;
    case DW_OP_skip:
    case DW_OP_bra:
        jump(machine, operation == DW_OP_skip || pop(machine) != 0);
        break;
    default:
        run_arithmetic(machine, operation);
    }
}

void machine_run(struct machine *machine, struct evaluator *evaluator, struct span expression,
                 const uint64_t *pushed)
{
    machine->evaluator = evaluator;
    machine->expression = expression;
    machine->cursor = cursor_over(expression, evaluator->big_endian);
    machine->outcome = EVALUATED;
    machine->depth = 0;
    if (pushed)
        push(machine, *pushed);
    for (int steps = 0; !cursor_at_end(&machine->cursor) && !machine->outcome; steps++) {
        uint8_t operation = cursor_u8(&machine->cursor);
        bool is_run = evaluator->intercept && evaluator->intercept(machine, operation);
        if (!is_run && !run_push(machine, operation))
            run_other(machine, operation);
        machine_require(machine, !machine->cursor.failed && steps < MOST_STEPS, EVALUATION_INVALID);
    }
}

enum evaluation expression_evaluate(struct evaluator *evaluator, struct span expression,
                                    const uint64_t *pushed, uint64_t *result)
{
    struct machine machine;
    machine_run(&machine, evaluator, expression, pushed);
    *result = pop(&machine);
    return machine.outcome;
}
