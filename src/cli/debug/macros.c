/* Commands that the user defines. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/debug/input.h"
#include "cli/grow_array.h"

struct macro {
    char *name;
    struct texts lines;
};

struct macro *find_macro(const struct session *session, const char *line)
{
    size_t size = name_length(line);
    for (size_t i = 0; i < session->macro_count; i++) {
        const char *name = session->macros[i].name;
        if (strlen(name) == size && strncmp(name, line, size) == 0)
            return &session->macros[i];
    }
    return NULL;
}

static const char *with_arguments(const char *line, const struct texts *arguments)
{
    const char *done = "";
    for (const char *next; (next = strstr(line, "$arg"));) {
        char *end;
        size_t index = strtoul(next + 4, &end, 10);
        const char *value = "$arg";
        if (next[4] == 'c')
            value = scratch_format("%zu", arguments->count);
        else if (isdigit((unsigned char)next[4]) && index < arguments->count)
            value = arguments->items[index];
        else
            end = (char *)next + 4;
        done = scratch_format("%s%.*s%s", done, (int)(next - line), line, value);
        line = end + (next[4] == 'c');
    }
    return scratch_format("%s%s", done, line);
}

bool run_macro(struct session *session, const struct macro *macro, const char *text)
{
    struct texts *arguments = scratch_texts(), *lines = scratch_texts();
    while (*text)
        texts_add(arguments, take_until(&text, " \t", "([", ")]"));
    for (size_t i = 0; i < macro->lines.count; i++)
        texts_add(lines, with_arguments(macro->lines.items[i], arguments));
    return run_lines(session, lines);
}

bool do_define(struct session *session, const char *text)
{
    if (!*text || text[name_length(text)])
        return fail("Argument required (name of command to define).");
    const struct texts *block = read_block(session);
    if (!block)
        return false;
    struct macro *macro = find_macro(session, text);
    if (!macro) {
        session->macros = grow_array(session->macros, session->macro_count, sizeof *macro);
        macro = &session->macros[session->macro_count++];
        *macro = (struct macro){.name = lasting_copy(text)};
    }
    texts_clear(&macro->lines);
    texts_add_all(&macro->lines, block);
    return true;
}

bool do_document(struct session *session, const char *text)
{
    (void)text;
    const char *line;
    while ((line = read_line(session, ">")) && strcmp(line, "end") != 0)
        continue;
    return true;
}
