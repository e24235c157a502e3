/* Numbers, characters and strings. */
#include <stdlib.h>

#include "base/number.h"
#include "value/expression/parser.h"

#define MOST_DIGITS 400
#define LAST_CODE_POINT 0x10ffff

/* Go and Rust group digits with `_`, and C++ with `'`. */
static const char *next_digit(const char *at, unsigned base)
{
    if ((at[0] == '_' || at[0] == '\'') && digit_value(at[1]) < base)
        at++;
    return digit_value(*at) < base ? at : NULL;
}

static const char *skip_digits(const char *at, unsigned base)
{
    for (const char *digit; (digit = next_digit(at, base));)
        at = digit + 1;
    return at;
}

/* Rust's `1u8` and `2.0_f32` are casts. */
static struct node *finish_number(struct parser *parser, const char *end, struct node model)
{
    const char *start = parser->at;
    const char *suffix = end + (*end == '_');
    size_t size = word_size(suffix);
    if (is_word_character(*end) && (parser->language != CLEW_LANGUAGE_RUST || size < 2))
        return reject(parser, "Invalid number \"%\".");
    move_to(parser, suffix + size);
    struct node *number = add_node(parser, start, model);
    if (!size)
        return number;
    struct node name = {.kind = NODE_NAMED_TYPE, .text = copy_text(parser, suffix, suffix + size)};
    struct node *type = add_node(parser, suffix, name);
    return add_node(parser, start, (struct node){.kind = NODE_CAST, .a = number, .b = type});
}

/* Returns how many it wrote. */
static size_t write_digits(struct writer *writer, const char **at)
{
    size_t count = 0;
    for (const char *digit; (digit = next_digit(*at, 10)); *at = digit + 1, count++)
        write_char(writer, *digit);
    return count;
}

/* strtod takes the locale's decimal mark, so it is given 15e-1 for 1.5. */
static struct node *parse_real(struct parser *parser)
{
    char buffer[MOST_DIGITS];
    struct writer writer = writer_to_string(buffer, sizeof buffer);
    const char *at = parser->at;
    int64_t exponent = 0;
    write_digits(&writer, &at);
    if (*at == '.') {
        at++;
        exponent = -(int64_t)write_digits(&writer, &at);
    }
    if ((*at | 0x20) == 'e' && is_digit(at[1 + (at[1] == '+' || at[1] == '-')])) {
        int64_t sign = at[1] == '-' ? -1 : 1;
        at += is_digit(at[1]) ? 1 : 2;
        exponent += sign * (int64_t)min_u64(parse_number(&at, 10), INT32_MAX);
    }
    write_char(&writer, 'e');
    write_signed(&writer, exponent);
    if (writer.failed)
        return reject(parser, "The number has too many digits.");

    const char *digits = writer_string(&writer);
    int suffix = word_size(at) == 1 ? *at | 0x20 : 0;
    struct node real = {.kind = NODE_REAL, .is_untyped = true};
    real.basic = suffix == 'f' ? BASIC_FLOAT : suffix == 'l' ? BASIC_LONG_DOUBLE : BASIC_DOUBLE;
    real.real = suffix == 'f'   ? strtof(digits, NULL)
                : suffix == 'l' ? strtold(digits, NULL)
                                : strtod(digits, NULL);
    return finish_number(parser, at + (real.basic != BASIC_DOUBLE), real);
}

static unsigned take_base(const char **at, clew_language language)
{
    if ((*at)[0] != '0')
        return 10;
    int letter = (*at)[1] | 0x20;
    unsigned base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 0;
    if (base && next_digit(*at + 2, base)) {
        *at += 2;
        return base;
    }
    return language == CLEW_LANGUAGE_RUST ? 10 : 8;
}

/* The first type that holds it, among those that C allows for its base and suffix. */
static enum basic_type integer_type(uint64_t value, unsigned base, struct span suffix)
{
    bool is_unsigned =
        memchr(suffix.data, 'u', suffix.size) || memchr(suffix.data, 'U', suffix.size);
    size_t longs = suffix.size - is_unsigned;
    if (!longs && !is_unsigned && value <= INT32_MAX)
        return BASIC_INT;
    if (!longs && (is_unsigned || base != 10) && value <= UINT32_MAX)
        return BASIC_UNSIGNED_INT;
    if (is_unsigned || value > INT64_MAX)
        return longs > 1 ? BASIC_UNSIGNED_LONG_LONG : BASIC_UNSIGNED_LONG;
    return longs > 1 ? BASIC_LONG_LONG : BASIC_LONG;
}

struct node *parse_number_literal(struct parser *parser)
{
    const char *at = skip_digits(parser->at, 10);
    if ((at[0] == '.' && at[1] != '.') || (at[0] | 0x20) == 'e')
        return parse_real(parser);

    at = parser->at;
    unsigned base = take_base(&at, parser->language);
    uint64_t value = 0;
    for (const char *digit; (digit = next_digit(at, base)); at = digit + 1) {
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(*digit), &value))
            return reject(parser, "The number is too large.");
    }
    struct span suffix = {(const uint8_t *)at, word_size(at)};
    if (suffix.size > 3 || strspn(at, "uUlL") != suffix.size)
        suffix.size = 0;
    struct node integer = {.kind = NODE_INTEGER, .integer = value, .is_untyped = true};
    integer.basic = integer_type(value, base, suffix);
    return finish_number(parser, at + suffix.size, integer);
}

struct character {
    uint32_t code;
    bool is_byte; /* else it is a code point, to be encoded */
};

static uint32_t take_digits(const char **at, unsigned base, unsigned most)
{
    uint32_t value = 0;
    for (; most && digit_value(**at) < base; most--)
        value = value * base + digit_value(*(*at)++);
    return value;
}

/* `*at` is after a backslash, and not at the end. */
static struct character take_escape(const char **at)
{
    static const char letters[] = "abefnrtv";
    if (digit_value(**at) < 8)
        return (struct character){take_digits(at, 8, 3) & 0xff, true};
    char letter = *(*at)++;
    if (letter == 'x')
        return (struct character){take_digits(at, 16, 2), true};
    if ((letter | 0x20) == 'u') {
        bool has_braces = **at == '{';
        *at += has_braces;
        uint32_t code = take_digits(at, 16, has_braces || letter == 'U' ? 8 : 4);
        *at += has_braces && **at == '}';
        return (struct character){(uint32_t)min_u64(code, LAST_CODE_POINT), false};
    }
    const char *known = strchr(letters, letter);
    return (struct character){(uint8_t)(known ? "\a\b\033\f\n\r\t\v"[known - letters] : letter),
                              true};
}

/* `*at` is not at the end. */
static struct character take_character(const char **at)
{
    uint8_t first = (uint8_t) * (*at)++;
    if (first == '\\' && **at)
        return take_escape(at);
    unsigned more = first >= 0xf8 || first < 0xc2 ? 0 : first >= 0xf0 ? 3 : first >= 0xe0 ? 2 : 1;
    uint32_t code = first & (0x3fU >> more);
    for (unsigned i = 0; i < more; i++) {
        if (((*at)[i] & 0xc0) != 0x80)
            return (struct character){first, true};
        code = code << 6 | ((*at)[i] & 0x3f);
    }
    *at += more;
    return (struct character){more ? code : first, !more};
}

/* Never longer than the text that it was taken from. */
static char *put_character(char *to, struct character character)
{
    uint32_t code = character.code;
    unsigned more = character.is_byte || code < 0x80 ? 0
                    : code < 0x800                   ? 1
                    : code < 0x10000                 ? 2
                                                     : 3;
    *to++ = (char)(more ? 0xff80U >> more | code >> 6 * more : code);
    while (more--)
        *to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return to;
}

struct node *parse_string_literal(struct parser *parser)
{
    const char *start = parser->at;
    const char *end = start + 1;
    bool is_raw = *start == '`';
    while (*end && *end != *start)
        end += !is_raw && end[0] == '\\' && end[1] ? 2 : 1;
    if (!*end)
        return reject(parser, "The string has no closing quote.");
    char *bytes = (char *)copy_text(parser, start + 1, end);
    if (!bytes)
        return NULL;
    char *to = is_raw ? bytes + (end - start - 1) : bytes;
    for (const char *at = start + 1; !is_raw && at < end;)
        to = put_character(to, take_character(&at));
    *to = '\0';
    move_to(parser, end + 1);
    struct node string = {.kind = NODE_STRING, .text = bytes, .integer = (uint64_t)(to - bytes)};
    return add_node(parser, start, string);
}

struct node *parse_single_quoted(struct parser *parser)
{
    const char *start = parser->at;
    const char *at = start + 1;
    if (!*at || *at == '\'')
        return reject_syntax(parser);
    struct character character = take_character(&at);
    if (*at == '\'') {
        struct node integer = {.kind = NODE_INTEGER, .integer = character.code, .is_untyped = true};
        integer.basic = character.is_byte ? BASIC_CHAR : BASIC_INT;
        move_to(parser, at + 1);
        return add_node(parser, start, integer);
    }
    const char *end = strchr(start + 1, '\'');
    if (!end)
        return reject(parser, "The name or character has no closing quote.");
    move_to(parser, end + 1);
    struct node name = {.kind = NODE_NAME, .text = copy_text(parser, start + 1, end)};
    return add_node(parser, start, name);
}
