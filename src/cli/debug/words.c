#include "cli/debug/words.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/debug/say.h"
#include "cli/debug/scratch.h"

const char *skip_spaces(const char *text)
{
    return text + strspn(text, SPACES);
}

char *trimmed(const char *text, size_t size)
{
    for (; size && strchr(SPACES, *text); size--)
        text++;
    while (size && strchr(SPACES, text[size - 1]))
        size--;
    return scratch_copy(text, size);
}

char *take_word(const char **text)
{
    size_t size = strcspn(*text, SPACES);
    char *word = scratch_copy(*text, size);
    *text = skip_spaces(*text + size);
    return word;
}

size_t name_length(const char *text)
{
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || text[size] == '_' ||
           (text[size] == '-' && isalpha((unsigned char)text[size + 1])))
        size++;
    return size;
}

bool take_name(const char **text, const char *name, size_t least)
{
    size_t size = name_length(*text);
    if (size < least || strncmp(*text, name, size) != 0)
        return false;
    *text = skip_spaces(*text + size);
    return true;
}

bool take_flag(const char **text, const char *name)
{
    const char *rest = *text + 1;
    if (**text != '-' || !take_name(&rest, name, 1))
        return false;
    *text = rest;
    return true;
}

bool take_apply_flag(const char **text, struct apply_flags *flags)
{
    if (take_flag(text, "q"))
        flags->is_quiet = true;
    else if (take_flag(text, "c") || take_flag(text, "s"))
        flags->goes_on = true;
    else
        return false;
    return true;
}

bool take_number(const char **text, int64_t *number)
{
    char *end;
    errno = 0;
    long long parsed = strtoll(*text, &end, 10);
    if (end == *text || errno || !strchr(SPACES, *end))
        return false;
    *number = parsed;
    *text = skip_spaces(end);
    return true;
}

char *take_until(const char **text, const char *stops, const char *openers, const char *closers)
{
    const char *start = *text, *end = start;
    int depth = 0;
    for (char quote = 0; *end && (!strchr(stops, *end) || quote || depth > 0); end++) {
        if (quote && *end == '\\' && end[1])
            end++;
        else if (*end == quote)
            quote = 0;
        else if (!quote && (*end == '"' || *end == '\''))
            quote = *end;
        else if (!quote)
            depth += (strchr(openers, *end) != NULL) - (strchr(closers, *end) != NULL);
    }
    *text = skip_spaces(end + (*end != '\0'));
    return trimmed(start, (size_t)(end - start));
}

/* `*text` is just past the backslash. */
static char take_escape(const char **text)
{
    static const char letters[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";
    unsigned octal = 0, digits = 0;
    for (; digits < 3 && **text >= '0' && **text <= '7'; digits++)
        octal = 8 * octal + (unsigned)(*(*text)++ - '0');
    if (digits)
        return (char)octal;
    const char *escaped = (*text)++, *letter = strchr(letters, *escaped);
    return *(letter ? &meanings[letter - letters] : escaped);
}

char *unescaped(const char *text, size_t *size)
{
    char *result = scratch_copy(text, strlen(text));
    *size = 0;
    while (*text) {
        char next = *text++;
        if (next != '\\')
            result[(*size)++] = next;
        else if (*text) /* one at the end only keeps the spaces before it */
            result[(*size)++] = take_escape(&text);
    }
    result[*size] = '\0';
    return result;
}

const char *path_from(const char *text)
{
    size_t size = strlen(text);
    if (size >= 2 && (*text == '"' || *text == '\'') && text[size - 1] == *text)
        return scratch_copy(text + 1, size - 2);
    const char *home = getenv("HOME");
    return home && *text == '~' && strchr("/", text[1]) ? scratch_format("%s%s", home, text + 1)
                                                        : text;
}

bool take_format(const char **text, struct format *format)
{
    *format = (struct format){0};
    if (**text != '/')
        return true;
    char *next;
    format->count = strtoll(*text + 1, &next, 10);
    for (; isalpha((unsigned char)*next); next++) {
        if (strchr("bhwg", *next))
            format->unit = *next;
        else if (strchr("xzotducafs", *next))
            format->letter = *next;
        else if (*next == 'r')
            format->is_raw = true;
        else if (*next == 'i')
            return fail("clew has no disassembler.");
        else
            return fail("Undefined output format \"%c\".", *next);
    }
    *text = skip_spaces(next);
    return true;
}
