/* printf, with C's formats and the program's values. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/debug/values.h"

#define MOST_STRING_BYTES (1 << 20)
#define MOST_WIDTH 4096
#define WRONG_COUNT "Wrong number of arguments for specified format-string"

struct conversion {
    const char *start; /* the percent sign, flags, width and precision */
    unsigned bits;     /* of an integer */
    char letter;
};

/* `*format` is at the percent sign. */
static bool take_conversion(const char **format, struct conversion *conversion)
{
    char *next = (char *)*format + 1;
    next += strspn(next, "-+ #0");
    unsigned long width = strspn(next, "0123456789") ? strtoul(next, &next, 10) : 0;
    if (*next == '.' && strspn(++next, "0123456789"))
        width |= strtoul(next, &next, 10);
    conversion->start = scratch_copy(*format, (size_t)(next - *format));
    size_t shorts = strspn(next, "h"), longs = shorts ? 0 : strspn(next, "lLzjt");
    conversion->bits = longs ? 64 : shorts > 1 ? 8 : shorts ? 16 : 32;
    next += shorts + longs;
    conversion->letter = *next;
    *format = next + 1;
    if (width > MOST_WIDTH)
        return fail("The field is too wide.");
    if (!*next)
        return fail("Incomplete format specifier at end of format string");
    return strchr("diuxXocspfFeEgGaA", *next) ||
           fail("Unrecognized format specifier '%c' in printf", *next);
}

/* The format is the user's, which take_conversion has checked. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
static const char *converted(const struct conversion *conversion, const char *ending, ...)
{
    va_list arguments;
    va_start(arguments, ending);
    const char *text =
        scratch_format_list(scratch_format("%s%s", conversion->start, ending), arguments);
    va_end(arguments);
    return text;
}

static const char *string_of(clew_target *target, clew_value *value)
{
    const char *string = clew_value_string(value, MOST_STRING_BYTES, NULL);
    int64_t address;
    if (string || !need_integer(value, &address))
        return string;
    if (!address)
        return "(null)";
    return read_string(target, (uint64_t)address, MOST_STRING_BYTES);
}

static const char *convert(clew_target *target, const struct conversion *conversion,
                           clew_value *value)
{
    char letter = conversion->letter;
    if (letter == 's') {
        const char *string = string_of(target, value);
        return string ? converted(conversion, "s", string) : NULL;
    }
    int64_t integer = 0;
    double real;
    bool is_real = clew_value_real(value, &real);
    if (is_real && strchr("fFeEgGaA", letter))
        return converted(conversion, (char[]){letter, 0}, real);
    if (is_real && clew_value_kind_of(value) == CLEW_KIND_FLOAT)
        integer = real > -0x1p63 && real < 0x1p63 ? (int64_t)real : INT64_MIN;
    else if (!need_integer(value, &integer))
        return NULL;
    if (letter == 'c')
        return converted(conversion, "c", (int)integer);
    if (letter == 'p')
        return converted(conversion, "s",
                         integer ? scratch_format("0x%" PRIx64, (uint64_t)integer) : "(nil)");
    uint64_t sign = (uint64_t)1 << (conversion->bits - 1),
             bits = (uint64_t)integer & (2 * sign - 1);
    if (letter == 'd' || letter == 'i')
        bits = (bits ^ sign) - sign;
    return converted(conversion, (char[]){'j', letter, 0}, (uintmax_t)bits);
}

/* A piece of the format, and what follows it in the output. */
struct piece {
    const char *literal;
    size_t size;
    const char *value;
};

static bool take_piece(const clew_context *context, const char **format, const char **arguments,
                       struct piece *piece)
{
    *piece = (struct piece){*format, strcspn(*format, "%"), ""};
    *format += piece->size;
    if (!**format)
        return true;
    if ((*format)[1] == '%') {
        piece->value = "%";
        *format += 2;
        return true;
    }
    struct conversion conversion;
    if (!take_conversion(format, &conversion))
        return false;
    if (!**arguments)
        return fail(WRONG_COUNT);
    clew_value *value = evaluate_in(context, take_until(arguments, ",", "([{", ")]}"));
    piece->value = value ? convert(context->target, &conversion, value) : NULL;
    return piece->value;
}

bool say_printf(const clew_context *context, const char *text)
{
    char *quoted = take_until(&text, ",", "", "");
    size_t size = strlen(quoted), count = 0;
    if (size < 2 || quoted[0] != '"' || quoted[size - 1] != '"')
        return fail("Bad format string");
    quoted[size - 1] = '\0';
    const char *format = unescaped(quoted + 1, &size);
    /* Nothing is printed unless all of it can be. */
    struct piece *pieces = scratch_adopt(resize_array(NULL, size, sizeof *pieces), free);
    while (*format) {
        if (!take_piece(context, &format, &text, &pieces[count++]))
            return false;
    }
    if (*text)
        return fail(WRONG_COUNT);
    for (size_t i = 0; i < count; i++) {
        say_verbatim(pieces[i].literal, pieces[i].size);
        say_block(pieces[i].value);
    }
    return true;
}

bool do_printf(struct session *session, const char *text)
{
    clew_context context = {0};
    return (!strchr(text, '%') || need_context(session, &context)) && say_printf(&context, text);
}
