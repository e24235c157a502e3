#include "base/escape.h"

#include <clew/text.h>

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
    uint8_t lead = text.data[0];
    if (lead < 0x80)
        return (struct character){lead, 1, true};
    size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead >= 0xf8 || size > text.size)
        return invalid;
    uint32_t code = lead & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((text.data[i] & 0xc0) != 0x80)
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

typedef int8_t byte_vector __attribute__((vector_size(16)));

/* Whether the text is long enough to check 16 bytes at a time, and is all printable ASCII. */
static ALWAYS_INLINE bool is_plain_ascii(struct span text, bool in_json)
{
    byte_vector odd = {0};
    if (text.size < sizeof odd)
        return false;
    for (size_t at = 0; at < text.size; at += sizeof odd) {
        byte_vector bytes;
        memcpy(&bytes, text.data + min_u64(at, text.size - sizeof odd), sizeof bytes);
        odd |= (bytes < 0x20) | (bytes == 0x7f);
        if (in_json)
            odd |= (bytes == '"') | (bytes == '\\');
    }
    uint64_t halves[2];
    memcpy(halves, &odd, sizeof halves);
    return (halves[0] | halves[1]) == 0;
}

/* How many leading bytes need no escape. */
static ALWAYS_INLINE size_t plain_prefix(struct span text, bool in_json)
{
    size_t size = 0;
    while (size < text.size) {
        uint8_t byte = text.data[size];
        if (LIKELY(byte >= 0x20 && byte < 0x7f)) {
            if (in_json && needs_backslash(byte))
                break;
            size++;
            continue;
        }
        struct character character = decode_utf8(span_from(text, size));
        if (!is_harmless(character))
            break;
        size += character.size;
    }
    return size;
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

static ALWAYS_INLINE void write_text(struct writer *writer, struct span text, bool in_json)
{
    if (LIKELY(is_plain_ascii(text, in_json))) {
        write_bytes(writer, text.data, text.size);
        return;
    }
    while (text.size) {
        size_t size = plain_prefix(text, in_json);
        if (size) {
            write_bytes(writer, text.data, size);
        } else {
            struct character character = decode_utf8(text);
            write_escape(writer, text, character, in_json);
            size = character.size;
        }
        text = span_from(text, size);
    }
}

void write_escaped_span(struct writer *writer, struct span text)
{
    write_text(writer, text, false);
}

void write_json_string(struct writer *writer, const char *text)
{
    write_char(writer, '"');
    write_text(writer, span_of_string(text), true);
    write_char(writer, '"');
}

bool clew_write_text(const char *text, clew_quoting quoting, clew_write_function *sink,
                     void *context)
{
    struct span span = span_of_string(text);
    if (quoting == CLEW_QUOTE_TERMINAL &&
        (is_plain_ascii(span, false) || plain_prefix(span, false) == span.size))
        return sink(context, text, span.size);
    char buffer[512];
    struct writer writer = writer_to_sink(buffer, sizeof buffer, sink, context);
    if (quoting == CLEW_QUOTE_JSON)
        write_json_string(&writer, text);
    else
        write_escaped(&writer, text);
    return writer_flush(&writer);
}
