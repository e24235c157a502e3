/* Arithmetic, on numbers and on pointers. */
#include "value/expression/interpreter.h"
#include "value/location.h"
#include "value/number.h"

typedef __int128 signed_wide_integer;

#define INT_SIZE 4

static bool is_real(const struct type *type)
{
    return type->kind == CLEW_KIND_FLOAT;
}

static bool is_pointer(const clew_value *value)
{
    return value->type->kind == CLEW_KIND_POINTER;
}

static wide_integer wrapped(wide_integer bits, const struct type *type)
{
    return extend_bits(bits, 8 * type->size, type->is_signed);
}

static bool is_negative(const struct number *number)
{
    return number->type->is_signed && (signed_wide_integer)number->bits < 0;
}

bool read_number(struct interpreter *run, clew_value *value, struct number *number)
{
    if (!value)
        return false;
    struct type *type = value->type;
    *number = (struct number){.type = type};
    if (is_undescribed(value))
        return REFUSE(run, "'%' has unknown type; cast it to its declared type.", value->name);
    if (!type_is_number(type))
        return REFUSE(run, "A value of type % is not a number.", clew_value_type_name(value));
    bool is_read =
        is_real(type) ? value_real(value, &number->real) : value_wide_integer(value, &number->bits);
    return is_read || run->wants_only_type || refuse_absent(run, value);
}

static bool read_integer(struct interpreter *run, clew_value *value, struct number *number)
{
    return read_number(run, value, number) &&
           (kind_is_integral(number->type->kind) ||
            REFUSE(run, "A value of type % is not an integer.", clew_value_type_name(value)));
}

bool evaluate_index(struct interpreter *run, const struct node *node, int64_t *index)
{
    struct number number;
    if (!read_integer(run, evaluate_referent(run, node), &number))
        return false;
    *index = (int64_t)number.bits;
    return true;
}

static clew_value *number_value(struct interpreter *run, struct number number)
{
    return is_real(number.type) ? value_from_real(run->target, number.type, number.real)
                                : value_from_bits(run->target, number.type, number.bits);
}

static long double rounded(long double real, const struct type *type)
{
    return type->size == sizeof(float)    ? (float)real
           : type->size == sizeof(double) ? (double)real
                                          : real;
}

/* Never from a float to an integer. */
static bool widen(struct number *number, struct type *type)
{
    if (!type)
        return false;
    if (is_real(type) && !is_real(number->type)) {
        number->real = is_negative(number) ? (long double)(signed_wide_integer)number->bits
                                           : (long double)number->bits;
    }
    number->real = rounded(number->real, type);
    number->bits = wrapped(number->bits, type);
    number->type = type;
    return true;
}

/* C's integer promotions, which also leave typedefs and enums behind. */
static struct type *promoted(struct interpreter *run, const clew_value *value)
{
    struct type *type = value->type;
    if (!follows_c(run) || is_real(type))
        return type;
    uint64_t bits = value->bit_size ? value->bit_size : 8 * type->size;
    if (bits < 8 * INT_SIZE)
        return type_basic(run->target, BASIC_INT);
    enum basic_type with_sign = bits == 8 * INT_SIZE              ? BASIC_INT
                                : bits > 64                       ? BASIC_INT128
                                : strstr(type->name, "long long") ? BASIC_LONG_LONG
                                                                  : BASIC_LONG;
    return type_basic(run->target, type->is_signed ? with_sign : with_sign + 1);
}

/* A float before an integer, then the wider, then the unsigned. */
static uint64_t rank_of(const struct type *type)
{
    return (uint64_t)is_real(type) << 32 | (type->size & UINT16_MAX) << 1 | !type->is_signed;
}

/* Whether an untyped constant can take the type of its partner. */
static bool adapts_to(const struct node *node, const struct number *constant, struct type *type)
{
    if (!node->is_untyped || is_real(type))
        return node->is_untyped;
    return !is_real(constant->type) && wrapped(constant->bits, type) == constant->bits;
}

bool balance_numbers(struct interpreter *run, struct operands operands, struct number *left,
                     struct number *right)
{
    if (!read_number(run, operands.left, left) || !read_number(run, operands.right, right))
        return false;
    struct type *a = promoted(run, operands.left);
    struct type *b = promoted(run, operands.right);
    if (!a || !b)
        return false;
    struct type *common = rank_of(b) > rank_of(a) ? b : a;
    const struct node *node = operands.node;
    if (!follows_c(run) && !node->is_untyped) {
        common = adapts_to(node->b, right, a) ? a : adapts_to(node->a, left, b) ? b : common;
    }
    return widen(left, common) && widen(right, common);
}

clew_value *apply_sign(struct interpreter *run, enum operation operation, clew_value *operand)
{
    struct number number;
    if (!(operation == OP_COMPLEMENT ? read_integer : read_number)(run, operand, &number) ||
        !widen(&number, promoted(run, operand)))
        return NULL;
    if (operation != OP_ADD) {
        number.bits = ~number.bits + (operation == OP_SUBTRACT);
        number.real = -number.real;
    }
    return number_value(run, number);
}

/* By magnitudes, so that the least number divided by -1 wraps and does not trap. */
static wide_integer divided(enum operation operation, const struct number *a,
                            const struct number *b)
{
    wide_integer dividend = is_negative(a) ? -a->bits : a->bits;
    wide_integer divisor = is_negative(b) ? -b->bits : b->bits;
    if (divisor == 0)
        return 0;
    if (operation == OP_REMAINDER)
        return is_negative(a) ? -(dividend % divisor) : dividend % divisor;
    return is_negative(a) != is_negative(b) ? -(dividend / divisor) : dividend / divisor;
}

static wide_integer integer_result(enum operation operation, const struct number *a,
                                   const struct number *b)
{
    switch (operation) {
    case OP_ADD:
        return a->bits + b->bits;
    case OP_SUBTRACT:
        return a->bits - b->bits;
    case OP_MULTIPLY:
        return a->bits * b->bits;
    case OP_AND:
        return a->bits & b->bits;
    case OP_OR:
        return a->bits | b->bits;
    case OP_XOR:
        return a->bits ^ b->bits;
    case OP_AND_NOT:
        return a->bits & ~b->bits;
    default:
        return divided(operation, a, b);
    }
}

/* As in Go, a count past the width shifts everything out. */
static clew_value *shift(struct interpreter *run, struct operands operands)
{
    struct number number;
    struct number count;
    if (!read_integer(run, operands.left, &number) || !read_integer(run, operands.right, &count) ||
        !widen(&number, promoted(run, operands.left)))
        return NULL;
    if (is_negative(&count))
        return refuse(run, "The count of a shift is negative.");
    bool is_all = count.bits >= 8 * sizeof number.bits;
    wide_integer sign = is_negative(&number) ? ~(wide_integer)0 : 0;
    if (operands.node->operation == OP_SHIFT_LEFT)
        number.bits = is_all ? 0 : number.bits << count.bits;
    else
        number.bits = is_all ? sign : ((number.bits ^ sign) >> count.bits) ^ sign;
    return number_value(run, number);
}

/* As in GNU C, a pointer to void or to a function moves by bytes. */
static bool read_stride(struct interpreter *run, clew_value *pointer, uint64_t *stride)
{
    struct type *pointee = type_in_frame(run->frame, type_target(run->target, pointer->type));
    if (pointee && !type_has_size(pointee))
        return REFUSE(run, "The size of what % points to is not known.",
                      clew_value_type_name(pointer));
    *stride = pointee && pointee->size && pointee->kind != CLEW_KIND_FUNCTION ? pointee->size : 1;
    return true;
}

static clew_value *move_pointer(struct interpreter *run, clew_value *pointer, clew_value *other,
                                bool is_back)
{
    struct number address;
    struct number number;
    uint64_t stride = 1;
    if (!read_number(run, pointer, &address) || !read_stride(run, pointer, &stride))
        return NULL;
    if (is_back && is_pointer(other)) {
        if (!read_number(run, other, &number))
            return NULL;
        signed_wide_integer distance = (int64_t)(address.bits - number.bits);
        return value_from_integer(run->target, type_basic(run->target, BASIC_LONG),
                                  (uint64_t)(distance / stride));
    }
    if (!read_integer(run, other, &number))
        return NULL;
    address.bits += (is_back ? -number.bits : number.bits) * stride;
    return number_value(run, address);
}

static clew_value *join_texts(struct interpreter *run, struct operands operands)
{
    struct span left;
    struct span right;
    if (!read_text(run, operands.left, LONGEST_TEXT, &left) ||
        !read_text(run, operands.right, LONGEST_TEXT - left.size, &right))
        return NULL;
    uint8_t *bytes = arena_alloc(value_arena(run->target), left.size + right.size + 1);
    if (!bytes)
        return NULL;
    memcpy(mempcpy(bytes, left.data, left.size), right.data, right.size + 1);
    return string_value(run, (struct span){bytes, left.size + right.size});
}

clew_value *apply_arithmetic(struct interpreter *run, struct operands operands)
{
    enum operation operation = operands.node->operation;
    if (operation == OP_SHIFT_LEFT || operation == OP_SHIFT_RIGHT)
        return shift(run, operands);
    if (operation == OP_ADD && has_string(operands))
        return join_texts(run, operands);
    if (!(operands.left = decay(operands.left)) || !(operands.right = decay(operands.right)))
        return NULL;
    if (is_pointer(operands.left) && (operation == OP_ADD || operation == OP_SUBTRACT))
        return move_pointer(run, operands.left, operands.right, operation == OP_SUBTRACT);
    if (is_pointer(operands.right) && operation == OP_ADD)
        return move_pointer(run, operands.right, operands.left, false);

    struct number a;
    struct number b;
    if (!balance_numbers(run, operands, &a, &b))
        return NULL;
    if (is_real(a.type) && operation > OP_DIVIDE)
        return refuse(run, "The operation needs integers.");
    if (is_real(a.type)) {
        a.real = compute_reals("+-*/"[operation - OP_ADD], a.type, a.real, b.real);
    } else if ((operation == OP_DIVIDE || operation == OP_REMAINDER) && !b.bits &&
               !run->wants_only_type) {
        return refuse(run, "Division by zero");
    } else {
        a.bits = integer_result(operation, &a, &b);
    }
    return number_value(run, a);
}
