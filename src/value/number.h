/* Numbers as the target stores them, whatever the host. */
#pragma once

#include "value/value.h"

#define WIDEST_NUMBER sizeof(wide_integer)

/* `size` is WIDEST_NUMBER at most. */
wide_integer load_in_order(bool big_endian, const uint8_t *bytes, size_t size);
void store_in_order(bool big_endian, uint8_t *bytes, size_t size, wide_integer integer);

static inline wide_integer load_integer(const clew_target *target, const uint8_t *bytes,
                                        size_t size)
{
    return load_in_order(target_is_big_endian(target), bytes, size);
}

static inline void store_integer(const clew_target *target, uint8_t *bytes, size_t size,
                                 wide_integer integer)
{
    store_in_order(target_is_big_endian(target), bytes, size, integer);
}

static inline bool is_big_endian(const clew_target *target, const struct type *type)
{
    return target_is_big_endian(target) != type->is_swapped;
}

/* A binary floating-point format. */
struct real_format {
    uint8_t exponent_bits;
    uint8_t fraction_bits;
    bool has_integer_bit; /* x87's */
    bool is_pair;         /* PowerPC's sum of two doubles */
    uint8_t digits;       /* that tell any two apart */
};

struct real_format real_format_of(const clew_target *target, const struct type *type);
long double real_from_bits(const clew_target *target, const struct type *type, wide_integer bits);
wide_integer real_to_bits(const clew_target *target, const struct type *type, long double real);

/* `sign` is one of + - * and /. */
long double compute_reals(int sign, const struct type *type, long double a, long double b);

/* From one number or pointer type to another. Integers come and go extended by their sign. */
wide_integer convert_bits(const clew_target *target, wide_integer bits, const struct type *from,
                          const struct type *to);

static inline bool type_is_number(const struct type *type)
{
    return (kind_is_integral(type->kind) || kind_is_address(type->kind) ||
            type->kind == CLEW_KIND_FLOAT) &&
           type->size && type->size <= WIDEST_NUMBER;
}

/* Of a value whose type is a number's. */
clew_value_state value_bits(clew_value *value, wide_integer *bits);
clew_value *value_from_bits(clew_target *target, struct type *type, wide_integer bits);

/* Keeps the bits that the type has, and extends an integer's sign. */
static inline wide_integer extend_as(const struct type *type, wide_integer bits)
{
    return extend_bits(bits, type->precision ? type->precision : 8 * type->size,
                       type->is_signed && type->kind != CLEW_KIND_FLOAT);
}
