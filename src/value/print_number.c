/* Integers, enums and floats. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/escape.h"
#include "query/types.h"
#include "value/number.h"
#include "value/print.h"

#define LONGEST_REAL 64

static void write_digits(struct writer *writer, wide_integer number, unsigned base, size_t least)
{
    char digits[8 * WIDEST_NUMBER];
    size_t start = sizeof digits;
    for (; number || sizeof digits - start < least; number /= base)
        digits[--start] = "0123456789abcdef"[number % base];
    write_bytes(writer, digits + start, sizeof digits - start);
}

static void write_integer(struct writer *writer, wide_integer bits, bool is_signed)
{
    if (is_signed && (__int128)bits < 0) {
        write_char(writer, '-');
        bits = -bits;
    }
    if (bits >> 64)
        write_digits(writer, bits, 10, 1);
    else
        write_decimal(writer, (uint64_t)bits);
}

/* Whatever the locale has for a point, a program's text has a point. */
static void write_from_locale(struct writer *writer, const char *text)
{
    for (const char *at = text; *at;) {
        size_t plain = strspn(at, "0123456789+-einfa");
        write_bytes(writer, at, plain);
        at += plain;
        write_string(writer, *at ? "." : "");
        at += strcspn(at, "0123456789");
    }
}

static void print_real(struct printer *printer, clew_value *value, wide_integer bits)
{
    struct real_format format = real_format_of(value->target, value->type);
    long double real = real_from_bits(value->target, value->type, bits);
    char text[LONGEST_REAL];
    if (isnan(real)) {
        write_string(printer->writer, signbit(real) ? "-nan(0x" : "nan(0x");
        write_digits(printer->writer,
                     extend_bits(bits, format.fraction_bits + format.has_integer_bit, false), 16,
                     1);
        write_char(printer->writer, ')');
        return;
    }
    /* One that the host had to round is shown with only the digits that are still right. */
    bool is_rounded = format.fraction_bits >= LDBL_MANT_DIG &&
                      real_to_bits(value->target, value->type, real) != bits;
    if (snprintf(text, sizeof text, "%.*Lg", is_rounded ? LDBL_DIG : format.digits, real) > 0)
        write_from_locale(printer->writer, text);
}

void print_shortest_real(struct printer *printer, long double real, uint64_t size)
{
    char text[LONGEST_REAL] = "";
    /* %g drops trailing zeros, and with fewer digits would turn 100 into 1e+02. */
    for (int digits = size <= sizeof(float) ? 6 : 15; digits <= 17; digits++) {
        if (snprintf(text, sizeof text, "%.*Lg", digits, real) < 0 ||
            (size <= sizeof(float) ? strtof(text, NULL) : strtod(text, NULL)) == real)
            break;
    }
    write_from_locale(printer->writer, text);
}

static void print_enumerator(struct printer *printer, const struct type *type, const char *name)
{
    clew_die die = type->bare->die;
    bool is_scoped =
        type->language == &language_rust || clew_die_own_attribute(die, DW_AT_enum_class).number;
    clew_die scope = type->language == &language_c ? (clew_die){0}
                     : is_scoped                   ? die
                                                   : qualifier_of(die);
    if (scope.tag) {
        struct sink_writer escaper;
        write_qualified_name(escaping_writer(&escaper, printer->writer), scope);
        writer_flush(&escaper.writer);
        write_string(printer->writer, "::");
    }
    write_escaped(printer->writer, name);
}

static wide_integer bits_of(clew_enumerator enumerator)
{
    return (wide_integer)enumerator.upper << 64 |
           extend_bits(enumerator.value, 64, enumerator.is_signed);
}

static bool are_flags(const struct members *members, uint64_t mask)
{
    for (size_t i = 0; i < members->enumerator_count; i++) {
        clew_enumerator each = members->enumerators[i];
        if (each.upper || (each.is_signed && (int64_t)each.value < 0) ||
            __builtin_popcountll(each.value & mask) > 1)
            return false;
    }
    return members->enumerator_count > 0;
}

static void print_enum(struct printer *printer, clew_value *value, wide_integer bits)
{
    const struct members *members = type_members(value->target, value->type);
    uint64_t mask = all_ones((unsigned)min_u64(value->type->size, sizeof mask));
    uint64_t left = (uint64_t)bits & mask;
    for (size_t i = 0; i < members->enumerator_count; i++) {
        if (!extend_bits(bits_of(members->enumerators[i]) ^ bits, 8 * value->type->size, false)) {
            print_enumerator(printer, value->type, members->enumerators[i].name);
            return;
        }
    }
    if (!left || (value->type->size > sizeof left && bits != left) || !are_flags(members, mask)) {
        write_integer(printer->writer, bits, value->type->is_signed);
        return;
    }
    const char *before = "(";
    for (size_t i = 0; i < members->enumerator_count; i++) {
        if (members->enumerators[i].value & left) {
            left &= ~members->enumerators[i].value;
            write_string(printer->writer, before);
            print_enumerator(printer, value->type, members->enumerators[i].name);
            before = " | ";
        }
    }
    if (left) {
        write_string(printer->writer, before);
        write_string(printer->writer, "unknown: ");
        write_hex(printer->writer, left, 1);
    }
    write_char(printer->writer, ')');
}

/* False for a letter that leaves the number as it is. A float's bits are shown as they are. */
static bool print_formatted(struct printer *printer, clew_value *value, wide_integer bits)
{
    static const struct type byte = {.size = 1, .name = "", .language = &language_c};
    struct writer *writer = printer->writer;
    uint64_t size = value->type->size;
    wide_integer pattern = extend_bits(bits, 8 * size, false);
    char format = printer->options.format;
    switch (format) {
    case 'x':
    case 'z':
    case 'a':
        write_string(writer, "0x");
        write_digits(writer, pattern, 16, format == 'z' ? 2 * size : 1);
        if (format == 'a')
            print_symbol_at(printer, value->target, (uint64_t)pattern);
        return true;
    case 'o':
    case 't':
        write_string(writer, format == 'o' && pattern ? "0" : "");
        write_digits(writer, pattern, format == 'o' ? 8 : 2, 1);
        return true;
    case 'd':
    case 'u':
        write_integer(writer, extend_bits(bits, 8 * size, format == 'd'), format == 'd');
        return true;
    case 'c':
        write_integer(writer, extend_bits(bits, 8, value->type->is_signed), true);
        write_char(writer, ' ');
        print_character(printer, &byte, (uint8_t)bits);
        return true;
    default:
        return false;
    }
}

void print_number(struct printer *printer, clew_value *value, wide_integer bits)
{
    const struct type *type = value->type;
    if (print_formatted(printer, value, bits))
        return;
    if (type->kind == CLEW_KIND_FLOAT) {
        print_real(printer, value, bits);
    } else if (type->kind == CLEW_KIND_ENUM) {
        print_enum(printer, value, bits);
    } else if (type->kind == CLEW_KIND_BOOLEAN && bits <= 1) {
        write_string(printer->writer, bits ? "true" : "false");
    } else {
        write_integer(printer->writer, bits, type->is_signed);
    }
    if (type->kind == CLEW_KIND_CHARACTER) {
        write_char(printer->writer, ' ');
        print_character(printer, type, (uint32_t)extend_bits(bits, 8 * type->size, false));
    }
}
