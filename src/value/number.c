#include "value/number.h"

#include <elf.h>
#include <math.h>

#define X87_SIZE 10

wide_integer load_in_order(bool big_endian, const uint8_t *bytes, size_t size)
{
    wide_integer integer = 0;
    if (!big_endian && !HOST_IS_BIG_ENDIAN)
        return *(wide_integer *)memcpy(&integer, bytes, size);
    for (size_t i = 0; i < size; i++)
        integer = integer << 8 | bytes[big_endian ? i : size - 1 - i];
    return integer;
}

void store_in_order(bool big_endian, uint8_t *bytes, size_t size, wide_integer integer)
{
    for (size_t i = 0; i < size; i++, integer >>= 8)
        bytes[big_endian ? size - 1 - i : i] = (uint8_t)integer;
}

/* DWARF gives only a size, so where formats share one, the name and the CPU must tell. */
struct real_format real_format_of(const clew_target *target, const struct type *type)
{
    uint16_t machine = target_arch(target)->machine;
    if (type->size <= 2)
        return strstr(type->name, "bf") ? (struct real_format){8, 7, .digits = 4}
                                        : (struct real_format){5, 10, .digits = 5};
    if (type->size <= 4)
        return (struct real_format){8, 23, .digits = 9};
    if (type->size <= 8)
        return (struct real_format){11, 52, .digits = 17};
    bool is_quadruple = strstr(type->name, "128") || strstr(type->name, "kind=16");
    if (!is_quadruple && (machine == EM_X86_64 || machine == EM_386))
        return (struct real_format){15, 63, .has_integer_bit = true, .digits = 21};
    if (!is_quadruple && machine == EM_PPC64)
        return (struct real_format){11, 52, .is_pair = true, .digits = 33};
    return (struct real_format){15, 112, .digits = 36};
}

static long double decode(struct real_format format, wide_integer bits)
{
    wide_integer fraction = extend_bits(bits, format.fraction_bits, false);
    bits >>= format.fraction_bits + format.has_integer_bit;
    int largest = (1 << format.exponent_bits) - 1;
    int exponent = (int)bits & largest;
    long double sign = bits >> format.exponent_bits & 1 ? -1 : 1;
    if (exponent == largest)
        return __builtin_copysignl(fraction ? NAN : INFINITY, sign);
    fraction |= (wide_integer)(exponent != 0) << format.fraction_bits;
    return sign * ldexpl((long double)fraction,
                         (exponent ? exponent : 1) - largest / 2 - format.fraction_bits);
}

static wide_integer encode(struct real_format format, long double real)
{
    int largest = (1 << format.exponent_bits) - 1;
    int exponent = largest;
    wide_integer one = (wide_integer)1 << format.fraction_bits;
    wide_integer magnitude = isnan(real) ? one / 2 : 0;
    if (isfinite(real)) {
        frexpl(real, &exponent);
        exponent = real == 0 || exponent + largest / 2 < 2 ? 1 : exponent + largest / 2 - 1;
        long double scaled =
            ldexpl(__builtin_fabsl(real), format.fraction_bits + largest / 2 - exponent);
        magnitude = (wide_integer)scaled;
        long double rest = scaled - (long double)magnitude;
        magnitude += rest > 0.5L || (rest == 0.5L && magnitude % 2);
        /* The leading bit goes into the exponent, and with it any carry. */
        exponent += (int)(magnitude >> format.fraction_bits) - 1;
        magnitude = exponent < largest ? magnitude % one : 0;
        exponent = exponent < largest ? exponent : largest;
    }
    wide_integer top =
        (wide_integer)(signbit(real) != 0) << format.exponent_bits | (unsigned)exponent;
    if (format.has_integer_bit)
        top = top << 1 | (exponent != 0);
    return top << format.fraction_bits | magnitude;
}

long double real_from_bits(const clew_target *target, const struct type *type, wide_integer bits)
{
    struct real_format format = real_format_of(target, type);
    if (!format.is_pair)
        return decode(format, bits);
    return decode(format, bits >> 64) + decode(format, (uint64_t)bits);
}

wide_integer real_to_bits(const clew_target *target, const struct type *type, long double real)
{
    struct real_format format = real_format_of(target, type);
    return encode(format, real) << (format.is_pair && target_is_big_endian(target) ? 64 : 0);
}

#define ARITHMETIC(sign, a, b) \
    ((sign) == '+' ? (a) + (b) : (sign) == '-' ? (a) - (b) : (sign) == '*' ? (a) * (b) : (a) / (b))

/* A double's result that was first rounded to the host's long double could be off by one bit. */
long double compute_reals(int sign, const struct type *type, long double a, long double b)
{
    return type->size > sizeof(double) ? ARITHMETIC(sign, a, b)
                                       : ARITHMETIC(sign, (double)a, (double)b);
}

/* C leaves it undefined for one that does not fit. */
static wide_integer truncate_real(long double real)
{
    if (!(__builtin_fabsl(real) < 0x1p127L))
        return 0;
    return (wide_integer)(__int128)real;
}

wide_integer convert_bits(const clew_target *target, wide_integer bits, const struct type *from,
                          const struct type *to)
{
    if (from->kind == CLEW_KIND_FLOAT || to->kind == CLEW_KIND_FLOAT) {
        long double real = from->kind == CLEW_KIND_FLOAT ? real_from_bits(target, from, bits)
                           : from->is_signed             ? (long double)(__int128)bits
                                                         : (long double)bits;
        if (to->kind == CLEW_KIND_FLOAT)
            return real_to_bits(target, to, real);
        bits = to->kind == CLEW_KIND_BOOLEAN ? real != 0 : truncate_real(real);
    }
    return to->kind == CLEW_KIND_BOOLEAN ? bits != 0
                                         : extend_bits(bits, 8 * to->size, to->is_signed);
}

clew_value_state value_bits(clew_value *value, wide_integer *bits)
{
    uint8_t bytes[WIDEST_NUMBER] = {0};
    const struct type *type = value->type;
    /* clang gives the padding of a long double no location. */
    bool is_padded = type->size > X87_SIZE && type->kind == CLEW_KIND_FLOAT &&
                     real_format_of(value->target, type).has_integer_bit;
    clew_value_state state = value_read(value, 0, bytes, is_padded ? X87_SIZE : type->size);
    wide_integer stored = load_in_order(is_big_endian(value->target, type), bytes, type->size);
    *bits = state ? 0 : extend_as(type, stored);
    return state;
}

clew_value *value_from_bits(clew_target *target, struct type *type, wide_integer bits)
{
    uint8_t bytes[WIDEST_NUMBER];
    if (!type || !type_is_number(type))
        return NULL;
    store_in_order(is_big_endian(target, type), bytes, type->size, bits);
    return value_from_bytes(target, type, (struct span){bytes, type->size});
}

static const struct type wide_type = {.kind = CLEW_KIND_INTEGER, .size = 16, .is_signed = true};

clew_value *value_from_integer(clew_target *target, struct type *type, uint64_t integer)
{
    if (!type || !type_is_number(type))
        return NULL;
    wide_integer bits = extend_bits(integer, 64, type->is_signed);
    return value_from_bits(target, type, convert_bits(target, bits, &wide_type, type));
}

clew_value *value_from_real(clew_target *target, struct type *type, long double real)
{
    if (!type || !type_is_number(type))
        return NULL;
    if (type->kind == CLEW_KIND_FLOAT)
        return value_from_bits(target, type, real_to_bits(target, type, real));
    return value_from_bits(target, type,
                           type->kind == CLEW_KIND_BOOLEAN ? real != 0 : truncate_real(real));
}

clew_value *value_convert(clew_value *value, struct type *type)
{
    value = value_referent(value);
    if (!value || !type)
        return NULL;
    bool decays = value->type->kind == CLEW_KIND_ARRAY || value->type->kind == CLEW_KIND_FUNCTION;
    if (decays && type_is_number(type) && !(value = value_address_of(value)))
        return NULL;
    if (!type_is_number(type) || !type_is_number(value->type)) {
        bool is_alike = type->kind == value->type->kind && type->size == value->type->size;
        return is_alike ? value_part(value, type, 0) : NULL;
    }
    wide_integer bits;
    clew_target *target = value->target;
    clew_value_state state = value_bits(value, &bits);
    return state ? value_missing(target, type, state)
                 : value_from_bits(target, type, convert_bits(target, bits, value->type, type));
}

bool value_wide_integer(clew_value *value, wide_integer *integer)
{
    return value && type_is_number(value->type) && value->type->kind != CLEW_KIND_FLOAT &&
           !value_bits(value, integer);
}

bool value_word(clew_value *value, uint64_t *word)
{
    wide_integer integer = 0;
    bool is_read = value_wide_integer(value, &integer);
    *word = (uint64_t)integer;
    return is_read;
}

bool value_real(clew_value *value, long double *real)
{
    wide_integer bits;
    if (!value || !type_is_number(value->type) || value_bits(value, &bits))
        return false;
    *real = value->type->kind == CLEW_KIND_FLOAT ? real_from_bits(value->target, value->type, bits)
            : value->type->is_signed             ? (long double)(__int128)bits
                                                 : (long double)bits;
    return true;
}

bool clew_value_integer(clew_value *value, int64_t *integer)
{
    return value_word(value_referent(value), (uint64_t *)integer);
}

bool clew_value_real(clew_value *value, double *real)
{
    long double wide = 0;
    bool is_read = value_real(value_referent(value), &wide);
    *real = (double)wide;
    return is_read;
}

clew_value *clew_value_of_integer(clew_target *target, int64_t integer)
{
    return value_from_integer(target, type_basic(target, BASIC_LONG_LONG), (uint64_t)integer);
}

clew_value *clew_value_of_real(clew_target *target, double real)
{
    return value_from_real(target, type_basic(target, BASIC_DOUBLE), real);
}
