/* `x`: memory, in gdb's rows. */
#include <stdlib.h>
#include <string.h>

#include "cli/debug/values.h"

#define STRING_CHUNK 256
#define MOST_STRING_BYTES (1 << 20)

static bool fail_at(uint64_t address)
{
    return fail("Cannot access memory at address 0x%" PRIx64, address);
}

const char *read_string(clew_target *target, uint64_t address, size_t most)
{
    char *text = scratch_adopt(resize_array(NULL, most + 1, 1), free);
    size_t size = 0;
    while (size < most) {
        size_t wanted = most - size < STRING_CHUNK ? most - size : STRING_CHUNK;
        size_t got = clew_target_read(target, address + size, text + size, wanted);
        if (memchr(text + size, '\0', got))
            return text;
        size += got;
        if (got < wanted) {
            fail_at(address + size);
            return NULL;
        }
    }
    text[size] = '\0';
    return text;
}

static size_t size_of(char unit)
{
    return unit == 'b' ? 1 : unit == 'h' ? 2 : unit == 'w' ? 4 : 8;
}

static bool read_unit(clew_target *target, uint64_t address, size_t size, uint64_t *word)
{
    uint8_t bytes[8], first_of_one = 1;
    if (clew_target_read(target, address, bytes, size) != size)
        return fail_at(address);
    clew_value_read(clew_value_of_integer(target, 1), 0, &first_of_one, 1);
    *word = 0;
    for (size_t i = 0; i < size; i++)
        *word = *word << 8 | bytes[first_of_one ? size - 1 - i : i];
    return true;
}

static void say_real(uint64_t word, size_t size)
{
    float single;
    double real;
    memcpy(&single, &(uint32_t){(uint32_t)word}, sizeof single);
    memcpy(&real, &word, sizeof real);
    say("%.*g", size == 4 ? 9 : 17, size == 4 ? (double)single : real);
}

static void say_unit(clew_target *target, uint64_t word, size_t size, char letter)
{
    uint64_t sign = (uint64_t)1 << (8 * size - 1);
    int64_t integer = (int64_t)((word ^ sign) - sign);
    if (letter == 'x' || letter == 'z') {
        say("0x%0*" PRIx64, 2 * (int)size, word);
    } else if (letter == 'o') {
        say("%#" PRIo64, word);
    } else if (letter == 'u') {
        say("%" PRIu64, word);
    } else if (letter == 't') {
        for (; sign; sign >>= 1)
            say(word & sign ? "1" : "0");
    } else if (letter == 'a') {
        say("%s", describe_address(target, word));
    } else if (letter == 'f' && size >= 4) {
        say_real(word, size);
    } else if (letter == 'c') {
        clew_print_options options = {.format = 'c'};
        say("%s", formatted(clew_value_of_integer(target, integer), &options));
    } else {
        say("%" PRId64, integer);
    }
}

static bool say_row(clew_target *target, struct examined *at, int64_t *count)
{
    size_t size = size_of(at->format.unit);
    char letter = at->format.letter;
    size_t columns = size == 8 ? 2 : size == 4 ? 4 : 8;
    for (size_t i = 0; i<columns && * count> 0; i++, --*count) {
        uint64_t word = 0;
        say("\t");
        if (!read_unit(target, at->address, size, &word))
            return false;
        say_unit(target, word, size, letter);
        at->address += size;
    }
    return true;
}

static bool say_string(struct session *session, clew_target *target, uint64_t *address)
{
    size_t most = session->settings.most_elements;
    most = most < MOST_STRING_BYTES ? most : MOST_STRING_BYTES;
    say("\t");
    const char *text = read_string(target, *address, most + 1);
    if (!text)
        return false;
    size_t size = strlen(text);
    say_value(session, clew_value_of_string(target, text, size), &(struct format){0});
    *address += size > most ? most : size + 1;
    return true;
}

/* What is not given is as it was last time. */
static struct format completed(struct format format, struct format last)
{
    if (!format.letter)
        format.letter = last.letter;
    if (format.letter == 'a' || (format.letter == 'f' && !format.unit && last.unit != 'w'))
        format.unit = 'g';
    if (!format.unit && (format.letter == 'c' || format.letter == 's'))
        format.unit = 'b';
    if (!format.unit)
        format.unit = last.unit;
    if (!format.count)
        format.count = 1;
    return format;
}

bool examine(struct session *session, struct format format, const char *text)
{
    struct examined *at = &session->examined;
    clew_target *target = need_target(session);
    if (!target || (*text && !evaluate_address(session, text, &at->address)))
        return false;
    if (!*text && !at->has_address)
        return fail("Argument required (starting display address).");
    if (!*text && !format.count)
        format.count = at->format.count;
    at->format = format = completed(format, at->format);
    at->has_address = true;
    if (format.count < 0 && (format.letter == 's' || format.count < -INT32_MAX))
        return fail("That cannot be read backward.");
    if (format.count < 0)
        at->address -= (uint64_t)-format.count * size_of(format.unit);
    uint64_t start = at->address;
    for (int64_t count = llabs(format.count); count > 0; count -= format.letter == 's') {
        size_t mark = scratch_mark();
        clew_mark values = clew_target_mark(target);
        say("%s:", describe_address(target, at->address));
        bool is_read = format.letter == 's' ? say_string(session, target, &at->address)
                                            : say_row(target, at, &count);
        clew_target_release(target, values);
        scratch_release(mark);
        if (!is_read)
            return false;
        say("\n");
        if (is_cancelled())
            return false;
    }
    if (format.count < 0)
        at->address = start;
    return true;
}

bool do_examine(struct session *session, const char *text)
{
    struct format format;
    return take_format(&text, &format) && examine(session, format, text);
}
