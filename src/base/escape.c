#include "base/escape.h"

#include <clew/text.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define REPLACEMENT_CHARACTER 0xfffd

struct character {
    uint32_t code;
    size_t size;
    bool valid;
};

/* libc's decoder follows the locale, and is not signal-safe. */
static struct character decode_utf8(struct span text)
{
    static const uint32_t least_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const struct character invalid = {REPLACEMENT_CHARACTER, 1, false};
    uint8_t lead = text.size ? text.data[0] : 0;
    if (lead < 0x80)
        return (struct character){lead, 1, true};
    size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead >= 0xf8 || size > text.size)
        return invalid;
    uint32_t code = lead & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if (!is_utf8_continuation(text.data[i]))
            return invalid;
        code = code << 6 | (text.data[i] & 0x3f);
    }
    if (code < least_code[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return invalid;
    return (struct character){code, size, true};
}

static bool is_harmless(struct character character)
{
    uint32_t code = character.code;
    bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool reorders_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return character.valid && !is_control && !reorders_text;
}

static bool needs_backslash(uint32_t code)
{
    return code == '"' || code == '\\';
}

static void write_escape(struct writer *writer, struct span text, struct character character,
                         bool in_json)
{
    if (!in_json) {
        for (size_t i = 0; i < character.size; i++) {
            write_string(writer, "\\x");
            write_hex_bytes(writer, span_slice(text, i, 1));
        }
    } else if (needs_backslash(character.code)) {
        write_char(writer, '\\');
        write_char(writer, (char)character.code);
    } else {
        uint8_t code[] = {(uint8_t)(character.code >> 8), (uint8_t)character.code};
        write_string(writer, "\\u");
        write_hex_bytes(writer, (struct span){code, sizeof code});
    }
}

/* Writes the first character, and returns its size. */
static size_t write_character(struct writer *writer, struct span text, bool in_json)
{
    struct character character = decode_utf8(text);
    if (is_harmless(character) && !(in_json && needs_backslash(character.code)))
        write_bytes(writer, text.data, character.size);
    else
        write_escape(writer, text, character, in_json);
    return character.size;
}

typedef int8_t byte_vector __attribute__((vector_size(16)));
typedef byte_vector unaligned_vector __attribute__((aligned(1), may_alias));
typedef uint64_t word_pair __attribute__((vector_size(16)));

#define BLOCK_SIZE (2 * sizeof(byte_vector))

/* Copies 16 bytes, and returns a bit for each that is not plain ASCII. */
UNSANITIZED static ALWAYS_INLINE uint32_t copy_vector(char *to, const char *from, bool in_json)
{
    byte_vector bytes = *(const unaligned_vector *)from;
    *(unaligned_vector *)to = bytes;
    byte_vector odd = (bytes < 0x20) | (bytes == 0x7f);
    if (in_json)
        odd |= (bytes == '"') | (bytes == '\\');
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)odd);
#else
    const byte_vector bits = {1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128};
    word_pair sums = (word_pair)(odd & bits) * 0x0101010101010101 >> 56;
    return (uint32_t)(sums[0] | sums[1] << 8);
#endif
}

/*
 * Copies the printable ASCII that a string starts with, as far as there is room, and returns its
 * length. Nearly all text is only that, and one pass finds its end, checks it and copies it. It may
 * read past the NUL, but never into another page.
 */
UNSANITIZED static ALWAYS_INLINE size_t copy_ascii(char *to, size_t room, const char *text,
                                                   bool in_json)
{
    const size_t page = 4 * KIB;
    room = min_u64(room, page - (uintptr_t)text % page);
    size_t size = 0;
    for (; size + BLOCK_SIZE <= room; size += BLOCK_SIZE) {
        const size_t half = sizeof(byte_vector);
        uint32_t odd = copy_vector(to + size, text + size, in_json) |
                       copy_vector(to + size + half, text + size + half, in_json) << half;
        if (odd)
            return size + (size_t)__builtin_ctz(odd);
    }
    for (; size < room && text[size] >= 0x20 && text[size] < 0x7f &&
           !needs_backslash((uint8_t)text[size]);
         size++)
        to[size] = text[size];
    return size;
}

UNSANITIZED static ALWAYS_INLINE void write_string_as_text(struct writer *writer, const char *text,
                                                           bool in_json)
{
    for (;;) {
        size_t size = copy_ascii(writer->buffer + writer->used, writer->capacity - writer->used,
                                 text, in_json);
        writer->used += size;
        text += size;
        if (LIKELY(!*text) || writer->failed)
            return;
        text += write_character(writer, (struct span){(const uint8_t *)text, strnlen(text, 4)},
                                in_json);
    }
}

void write_escaped_span(struct writer *writer, struct span text)
{
    while (text.size)
        text = span_from(text, write_character(writer, text, false));
}

UNSANITIZED void write_escaped(struct writer *writer, const char *text)
{
    write_string_as_text(writer, text, false);
}

UNSANITIZED void write_json_string(struct writer *writer, const char *text)
{
    write_char(writer, '"');
    write_string_as_text(writer, text, true);
    write_char(writer, '"');
}

UNSANITIZED size_t clew_copy_text(char *buffer, size_t size, const char *text, clew_quoting quoting)
{
    struct writer writer = {.buffer = buffer, .capacity = size};
    if (quoting == CLEW_QUOTE_JSON)
        write_json_string(&writer, text);
    else
        write_string_as_text(&writer, text, false);
    return writer.failed ? SIZE_MAX : writer.used;
}

bool clew_write_text(const char *text, clew_quoting quoting, clew_write_function *sink,
                     void *context)
{
    char buffer[512];
    struct writer writer = writer_to_sink(buffer, sizeof buffer, sink, context);
    (quoting == CLEW_QUOTE_JSON ? write_json_string : write_escaped)(&writer, text);
    return writer_flush(&writer);
}
