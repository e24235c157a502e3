/* Compilers count a line's columns in bytes, and the protocol in UTF-16's units. */
#include <stdio.h>
#include <stdlib.h>

#include "dap/session.h"

struct line_key {
    char text[16];
};

static struct line_key key_of(uint32_t line)
{
    struct line_key key;
    snprintf(key.text, sizeof key.text, "%u", line);
    return key;
}

static bool is_ascii(const char *start, const char *end)
{
    uint8_t bits = 0;
    while (start < end)
        bits |= (uint8_t)*start++;
    return bits < 0x80;
}

/* By number, the lines on which the two counts can differ. */
static json_t *wide_lines_in(const char *text, size_t size)
{
    json_t *lines = json_object();
    uint32_t number = 1;
    for (size_t at = 0; at < size; number++) {
        const char *start = text + at;
        const char *end = memchr(start, '\n', size - at);
        size_t length = end ? (size_t)(end - start) : size - at;
        if (!is_ascii(start, start + length))
            put(lines, key_of(number).text, json_stringn_nocheck(start, length));
        at += length + 1;
    }
    return lines;
}

/* A file is read once for each program. One that cannot be read has no such lines. */
static json_t *wide_lines_of(struct session *session, clew_module *module, const char *file)
{
    if (!json_object_get(session->wide_lines, file)) {
        size_t size = 0;
        char *text = load_source(session, module, file, &size, &(clew_error){0});
        json_object_set_new_nocheck(session->wide_lines, file, wide_lines_in(text, size));
        free(text);
    }
    return json_object_get(session->wide_lines, file);
}

json_int_t column_in_client(struct session *session, clew_module *module, clew_source_frame source)
{
    size_t before = source.column ? source.column - 1 : 0;
    json_t *line = before && module ? json_object_get(wide_lines_of(session, module, source.file),
                                                      key_of(source.line).text)
                                    : NULL;
    if (before <= json_string_length(line))
        before = units_in(json_string_value(line), before);
    return (json_int_t)before + session->client.first_column;
}
