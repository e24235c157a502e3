#include "dwarf/arithmetic.h"

#include "dwarf/operations.h"

unsigned operand_count(uint8_t operation)
{
    if (operation < DW_OP_abs || operation > DW_OP_ne || operation == DW_OP_bra)
        return 0;
    bool is_unary = operation == DW_OP_abs || operation == DW_OP_neg || operation == DW_OP_not ||
                    operation == DW_OP_plus_uconst;
    return is_unary ? 1 : 2;
}

bool is_comparison(uint8_t operation)
{
    return operation >= DW_OP_eq && operation <= DW_OP_ne;
}

bool comparison_holds(uint8_t operation, bool is_less, bool is_equal, bool is_greater)
{
    switch (operation) {
    case DW_OP_eq:
        return is_equal;
    case DW_OP_ge:
        return is_greater || is_equal;
    case DW_OP_gt:
        return is_greater;
    case DW_OP_le:
        return is_less || is_equal;
    case DW_OP_lt:
        return is_less;
    default:
        return !is_equal;
    }
}

/* C does not define the least number divided by -1. */
static wide_integer divide(uint8_t operation, bool is_signed, wide_integer a, wide_integer b)
{
    if (b == 0 || (is_signed && (__int128)b == -1))
        return operation == DW_OP_div ? -a : 0;
    if (!is_signed)
        return operation == DW_OP_div ? a / b : a % b;
    return (wide_integer)(operation == DW_OP_div ? (__int128)a / (__int128)b
                                                 : (__int128)a % (__int128)b);
}

static wide_integer combine(uint8_t operation, struct integers integers)
{
    bool is_signed = integers.is_signed;
    wide_integer a = integers.a;
    wide_integer b = integers.b;
    bool is_less = is_signed ? (__int128)a < (__int128)b : a < b;
    switch (operation) {
    case DW_OP_and:
        return a & b;
    case DW_OP_or:
        return a | b;
    case DW_OP_xor:
        return a ^ b;
    case DW_OP_not:
        return ~a;
    case DW_OP_neg:
        return -a;
    case DW_OP_abs:
        return is_signed && (__int128)a < 0 ? -a : a;
    case DW_OP_plus:
    case DW_OP_plus_uconst:
        return a + b;
    case DW_OP_minus:
        return a - b;
    case DW_OP_mul:
        return a * b;
    case DW_OP_div:
    case DW_OP_mod:
        return divide(operation, is_signed, a, b);
    case DW_OP_shl:
        return b < 128 ? a << b : 0;
    case DW_OP_shr:
        return b < 128 ? extend_bits(a, integers.bits, false) >> b : 0;
    case DW_OP_shra:
        return (wide_integer)((__int128)extend_bits(a, integers.bits, true) >> (b < 128 ? b : 127));
    default:
        return comparison_holds(operation, is_less, a == b, !is_less && a != b);
    }
}

bool compute_integers(uint8_t operation, struct integers integers, wide_integer *result)
{
    integers.a = extend_bits(integers.a, integers.bits, integers.is_signed);
    integers.b = extend_bits(integers.b, integers.bits, integers.is_signed);
    *result = combine(operation, integers);
    return integers.b || (operation != DW_OP_div && operation != DW_OP_mod);
}
