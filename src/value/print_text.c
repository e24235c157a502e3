/* Characters and strings, as literals that are safe on a terminal. */
#include "base/escape.h"
#include "value/number.h"
#include "value/print.h"
#include "value/text.h"

#define LONGEST_UTF8 4
#define HIGH_SURROGATES 0xd800
#define LOW_SURROGATES 0xdc00

static bool is_surrogate(uint32_t code, uint32_t first)
{
    return code - first < 0x400;
}

static void write_prefix(struct printer *printer, const struct type *character)
{
    if (character->size > 1 && character->language != &language_rust)
        write_string(printer->writer, character->size == 2            ? "u"
                                      : strstr(character->name, "32") ? "U"
                                                                      : "L");
}

static size_t encode_utf8(uint32_t code, uint8_t bytes[LONGEST_UTF8])
{
    size_t size = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        bytes[i] = 0x80 | (code & 0x3f);
    bytes[0] = (uint8_t)(0xff00 >> size | code);
    return size;
}

/* Only if the escaper would leave it alone. */
static bool write_if_harmless(struct writer *writer, struct span character)
{
    char escaped[4 * LONGEST_UTF8 + 1];
    struct writer trial = writer_to_string(escaped, sizeof escaped);
    write_escaped_span(&trial, character);
    if (trial.used == character.size)
        write_bytes(writer, character.data, character.size);
    return trial.used == character.size;
}

static void write_code(struct writer *writer, const struct type *character, uint32_t code,
                       char quote)
{
    static const char named[] = "\a\b\f\n\r\t\v";
    const char *name = code && code < ' ' ? strchr(named, (int)code) : NULL;
    uint8_t bytes[LONGEST_UTF8];
    if (code >= ' ' && code < 0x7f && code != '\\' && code != (uint32_t)quote) {
        write_char(writer, (char)code);
        return;
    }
    if (code >= 0x80 && code <= 0x10ffff && character->size > 1 &&
        write_if_harmless(writer, (struct span){bytes, encode_utf8(code, bytes)}))
        return;
    write_char(writer, '\\');
    if (name || code == '\\' || code == (uint32_t)quote) {
        write_char(writer, (char)(name ? "abfnrtv"[name - named] : (int)code));
    } else if (code > 0777 || character->language == &language_go) {
        write_char(writer, 'x');
        write_hex_digits(writer, code, 2);
    } else {
        for (int shift = 6; shift >= 0; shift -= 3)
            write_char(writer, (char)('0' + (code >> shift & 7)));
    }
}

void print_character(struct printer *printer, const struct type *type, uint32_t code)
{
    write_prefix(printer, type);
    write_char(printer->writer, '\'');
    write_code(printer->writer, type, code, '\'');
    write_char(printer->writer, '\'');
}

struct literal {
    struct printer *printer;
    clew_value *array;
    const struct type *character;
    uint64_t start; /* the element that `window` begins with */
    uint64_t count;
    uint8_t window[256];
    bool is_open;
    bool is_begun;
};

/* Makes the window hold the element, and the few after it that there are. */
static clew_value_state slide(struct literal *literal, uint64_t index)
{
    uint64_t width = literal->character->size;
    uint64_t left = literal->array->type->length - index;
    if (index + min_u64(left, MOST_REPEATS + 1) <= literal->start + literal->count)
        return CLEW_VALUE_PRESENT;
    clew_value_state state;
    literal->start = index;
    literal->count = min_u64(left, sizeof literal->window / width);
    while ((state = value_read(literal->array, index * width, literal->window,
                               literal->count * width)) &&
           literal->count > 1)
        literal->count /= 2;
    return state;
}

static void set_open(struct literal *literal, bool is_open)
{
    struct writer *writer = literal->printer->writer;
    if (is_open && !literal->is_open) {
        write_string(writer, literal->is_begun ? ", " : "");
        write_prefix(literal->printer, literal->character);
        literal->is_begun = true;
    }
    if (is_open != literal->is_open)
        write_char(writer, '"');
    literal->is_open = is_open;
}

/* Writes the character at `index`, or the run that it starts. Returns how many elements that was.
 */
static uint64_t print_next(struct literal *literal, uint64_t index, uint64_t *shown)
{
    struct printer *printer = literal->printer;
    uint64_t width = literal->character->size;
    struct span rest = span_from((struct span){literal->window, literal->count * width},
                                 (index - literal->start) * width);
    uint32_t code = (uint32_t)load_integer(literal->array->target, rest.data, width);
    if (literal->character->language != &language_go && rest.size > MOST_REPEATS * width &&
        memcmp(rest.data, rest.data + width, MOST_REPEATS * width) == 0) {
        uint64_t count = max_u64(count_repeats(printer, literal->array, index), MOST_REPEATS + 1);
        set_open(literal, false);
        write_string(printer->writer, literal->is_begun ? ", " : "");
        literal->is_begun = true;
        print_character(printer, literal->character, code);
        print_repeats(printer, count);
        *shown += min_u64(count, printer->options.most_elements);
        return count;
    }
    set_open(literal, true);
    ++*shown;
    uint32_t next = width == 2 && rest.size >= 2 * width
                        ? (uint32_t)load_integer(literal->array->target, rest.data + width, width)
                        : 0;
    if (is_surrogate(code, HIGH_SURROGATES) && is_surrogate(next, LOW_SURROGATES)) {
        code = 0x10000 + ((code - HIGH_SURROGATES) << 10) + next - LOW_SURROGATES;
        write_code(printer->writer, literal->character, code, '"');
        return 2;
    }
    size_t size = width > 1 || code < 0xc0 ? 1 : code < 0xe0 ? 2 : code < 0xf0 ? 3 : 4;
    if (size > 1 && size <= rest.size &&
        write_if_harmless(printer->writer, span_slice(rest, 0, size)))
        return size;
    write_code(printer->writer, literal->character, code, '"');
    return 1;
}

void print_string(struct printer *printer, clew_value *array)
{
    struct literal literal = {printer, array,
                              array ? type_target(array->target, array->type) : NULL, .start = 0};
    if (!literal.character || !literal.character->size ||
        literal.character->size > sizeof(uint32_t)) {
        print_value(printer, NULL);
        return;
    }
    clew_value_state state = CLEW_VALUE_PRESENT;
    uint64_t index = 0;
    for (uint64_t shown = 0; index < array->type->length &&
                             shown < printer->options.most_elements && !printer_is_full(printer) &&
                             !(state = slide(&literal, index));)
        index += print_next(&literal, index, &shown);
    if (!literal.is_begun && !state)
        set_open(&literal, true);
    set_open(&literal, false);
    if (state)
        print_absence(printer, clew_value_element(array, (int64_t)index), state);
    else if (index < array->type->length)
        write_string(printer->writer, "...");
}

static clew_value *shortened(clew_value *array, uint64_t length)
{
    return value_part(
        array, type_array_of(array->target, type_target(array->target, array->type), length), 0);
}

void print_character_array(struct printer *printer, clew_value *array)
{
    uint64_t last, length = array->type->length;
    bool is_ended =
        length && value_word(clew_value_element(array, (int64_t)length - 1), &last) && !last;
    print_string(printer, is_ended ? shortened(array, length - 1) : array);
}

void print_c_string(struct printer *printer, clew_value *pointer)
{
    uint64_t most = printer->options.most_elements;
    clew_value *characters = value_characters(pointer, most);
    if (!characters)
        return;
    clew_value *next = clew_value_element(characters, (int64_t)characters->type->length);
    wide_integer code = 0;
    clew_value_state state = next ? value_bits(next, &code) : CLEW_VALUE_PRESENT;
    write_char(printer->writer, ' ');
    if (!state || characters->type->length)
        print_string(printer, characters);
    if (state)
        print_absence(printer, next, state);
    else if (code && !printer_is_full(printer))
        write_string(printer->writer, "...");
}
