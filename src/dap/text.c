/* Strings for JSON, which must be UTF-8 whatever the program holds. */
#include <clew/text.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "dap/wire.h"

#define REPLACEMENT "\xef\xbf\xbd"

static size_t size_announced_by(char first)
{
    uint8_t byte = (uint8_t)first;
    return byte < 0xc2 || byte > 0xf4 ? 1 : byte < 0xe0 ? 2 : byte < 0xf0 ? 3 : 4;
}

static bool is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* 0 if it is cut short, longer than need be, a surrogate, or past U+10FFFF. */
static size_t character_size(const char *bytes, size_t left)
{
    size_t size = size_announced_by(bytes[0]);
    if (size == 1 || size > left)
        return (uint8_t)bytes[0] < 0x80;
    for (size_t i = 1; i < size; i++) {
        if (!is_continuation(bytes[i]))
            return 0;
    }
    unsigned pair = (unsigned)(uint8_t)bytes[0] << 8 | (uint8_t)bytes[1];
    bool is_barred = (pair >= 0xe080 && pair < 0xe0a0) || (pair >= 0xeda0 && pair < 0xee00) ||
                     (pair >= 0xf080 && pair < 0xf090) || pair >= 0xf490;
    return is_barred ? 0 : size;
}

size_t unfinished_size(const char *bytes, size_t size)
{
    for (size_t tail = 1; tail <= 3 && tail <= size; tail++) {
        if (!is_continuation(bytes[size - tail]))
            return size_announced_by(bytes[size - tail]) > tail ? tail : 0;
    }
    return 0;
}

/* Moves past a character, or a byte that is not part of one and is shown as U+FFFD. */
static size_t take_units(const char *bytes, size_t size, size_t *at)
{
    size_t step = character_size(bytes + *at, size - *at);
    *at += step ? step : 1;
    return step == 4 ? 2 : 1;
}

size_t units_in(const char *bytes, size_t size)
{
    size_t units = 0;
    for (size_t at = 0; at < size;)
        units += take_units(bytes, size, &at);
    return units;
}

size_t size_of_units(const char *string, uint64_t units)
{
    size_t whole = strlen(string);
    size_t size = 0;
    for (uint64_t taken = 0; taken < units && size < whole;)
        taken += take_units(string, whole, &size);
    return size;
}

json_t *text_of_bytes(const char *bytes, size_t size)
{
    json_t *text = json_stringn(bytes, size);
    char *mended = text ? NULL : malloc(size * strlen(REPLACEMENT) + 1);
    if (!mended)
        return text;
    char *to = mended;
    for (size_t i = 0; i < size;) {
        size_t step = character_size(bytes + i, size - i);
        to = step ? mempcpy(to, bytes + i, step) : stpcpy(to, REPLACEMENT);
        i += step ? step : 1;
    }
    text = json_stringn(mended, (size_t)(to - mended));
    free(mended);
    return text;
}

json_t *text_of(const char *string)
{
    return string ? text_of_bytes(string, strlen(string)) : NULL;
}

json_t *label_of(const char *string)
{
    size_t most = string ? strlen(string) * strlen("\\xNN") : 0;
    char *escaped = string ? malloc(most + 1) : NULL;
    size_t size = escaped ? clew_copy_text(escaped, most, string, CLEW_QUOTE_TERMINAL) : SIZE_MAX;
    json_t *label = size == SIZE_MAX ? NULL : text_of_bytes(escaped, size);
    free(escaped);
    return label;
}

__attribute__((format(printf, 2, 0))) static json_t *
formatted(json_t *(*convert)(const char *), const char *format, va_list arguments)
{
    char *string;
    if (vasprintf(&string, format, arguments) < 0)
        return NULL;
    json_t *text = convert(string);
    free(string);
    return text;
}

json_t *text_of_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *text = formatted(text_of, format, arguments);
    va_end(arguments);
    return text;
}

json_t *label_of_list(const char *format, va_list arguments)
{
    return formatted(label_of, format, arguments);
}

json_t *label_of_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *label = label_of_list(format, arguments);
    va_end(arguments);
    return label;
}

json_t *text_of_address(uint64_t address)
{
    return text_of_format("0x%" PRIx64, address);
}

bool address_in(const json_t *object, const char *key, uint64_t *address)
{
    const char *text = string_in(object, key);
    if (!text || !isdigit((unsigned char)text[0]))
        return false;
    char *end;
    errno = 0;
    *address = strtoull(text, &end, (text[1] | 0x20) == 'x' ? 16 : 10);
    *address += (uint64_t)json_integer_value(json_object_get(object, "offset"));
    return !*end && !errno;
}
