/*
 * Frames in text, with anything before and after them. The sanitizers write theirs the same way:
 *
 *     #3  0x55d0c0a011c9 in ?? (/opt/app+0x11c8) (BuildId: 5a1f)
 */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include "cli/resolve/resolver.h"

#define LONGEST_BUILD_ID 256

static bool take(struct piece *text, const char *word)
{
    if (size_of(*text) < strlen(word) || memcmp(text->start, word, strlen(word)) != 0)
        return false;
    text->start += strlen(word);
    return true;
}

static bool is_digit(char character, int base)
{
    return base == 16 ? isxdigit((unsigned char)character) : isdigit((unsigned char)character);
}

static struct piece take_digits(struct piece *text, int base)
{
    struct piece digits = {text->start, text->start};
    while (digits.end < text->end && is_digit(*digits.end, base))
        digits.end++;
    text->start = digits.end;
    return digits;
}

/* The input ends with a NUL, which stops strtoull. */
static bool take_number(struct piece *text, int base, uint64_t *value)
{
    struct piece digits = take_digits(text, base);
    *value = size_of(digits) ? strtoull(digits.start, NULL, base) : 0;
    return size_of(digits) > 0;
}

/* An editor may have turned a run of spaces into a tab. */
static bool take_blanks(struct piece *text)
{
    const char *start = text->start;
    while (take(text, " ") || take(text, "\t"))
        continue;
    return text->start != start;
}

static bool take_address(struct piece *text, uint64_t *address)
{
    return (take(text, "0x") || take(text, "0X")) && take_number(text, 16, address);
}

/* Whether it was there: an escape sequence that sets the colour. */
static bool take_ink(struct piece *text)
{
    struct piece rest = *text;
    if (!take(&rest, "\033["))
        return false;
    while (size_of(take_digits(&rest, 10)) || take(&rest, ";"))
        continue;
    if (!take(&rest, "m"))
        return false;
    *text = rest;
    return true;
}

/* memmem first builds a table, which takes longer than a line does. */
static const char *find_last(struct piece text, const char *word)
{
    for (const char *at = text.end; (at = memrchr(text.start, *word, (size_t)(at - text.start)));) {
        if (take(&(struct piece){at, text.end}, word))
            return at;
    }
    return NULL;
}

/* Moves `text` past the frame's number and pc. */
static bool take_heading(struct piece *text, struct raw_frame *raw)
{
    for (const char *mark; (mark = memchr(text->start, '#', size_of(*text)));) {
        uint64_t number;
        text->start = mark + 1;
        if (!take_number(text, 10, &number) || !take_blanks(text))
            continue;
        raw->style = take_ink(text) ? CLEW_REPORT_COLOR : 0;
        if (take_address(text, &raw->frame.pc)) {
            raw->number = number;
            raw->place.start = mark;
            take_ink(text);
            return true;
        }
    }
    return false;
}

/* Undoes the writer's \xNN. False if the text is too long. */
static bool copy_unescaped(struct piece text, char *copy, size_t size)
{
    if (size_of(text) >= size)
        return false;
    for (const char *slash; (slash = memchr(text.start, '\\', size_of(text)));) {
        copy = mempcpy(copy, text.start, (size_t)(slash - text.start));
        struct piece rest = {slash, text.end};
        bool is_escape = take(&rest, "\\x") && size_of(take_digits(&rest, 16)) >= 2;
        *copy++ = (char)(is_escape ? strtol((char[]){slash[2], slash[3], '\0'}, NULL, 16) : '\\');
        text.start = slash + (is_escape ? strlen("\\xNN") : 1);
    }
    *(char *)mempcpy(copy, text.start, size_of(text)) = '\0';
    return true;
}

struct module_text {
    struct piece path;
    struct piece build_id;
};

/* Moves `text` past " (PATH+0xADDRESS)" and any build id. Names and paths may hold brackets too. */
static bool take_module(struct piece *text, struct module_text *module, uint64_t *address)
{
    const char *label = find_last(*text, ") (BuildId: ");
    struct piece place = {text->start, label ? label : text->end};
    const char *plus = find_last(place, "+0x");
    const char *capital = find_last((struct piece){plus ? plus : place.start, place.end}, "+0X");
    plus = capital ? capital : plus;
    if (!plus)
        return false;
    struct piece before = {text->start, plus};
    const char *bracket = find_last(before, " (/");
    bracket = bracket ? bracket : find_last(before, " (");
    text->start = plus + 1;
    if (!bracket || !take_address(text, address) || !take(text, ")"))
        return false;
    module->path = (struct piece){bracket + strlen(" ("), plus};
    if (!take(text, " (BuildId: "))
        return true;
    module->build_id = take_digits(text, 16);
    return take(text, ")");
}

/* What is said of the physical frame alone, such as that it was guessed. */
static void skip_remark(struct piece *text)
{
    if (take(text, " [guessed ") || take(text, " [a signal ")) {
        const char *end = memchr(text->start, ']', size_of(*text));
        text->start = end ? end + 1 : text->start;
    }
}

/* A value can hold any text, even what looks like a frame. */
static bool shows_value(struct piece line)
{
    const char *mark = memchr(line.start, '#', size_of(line));
    struct piece margin = {line.start, mark ? mark : line.end};
    return find_last(margin, "      arg   ") || find_last(margin, "      local ") ||
           find_last(margin, "\"value\": \"");
}

void resolve_text_line(struct resolver *resolver, struct piece line)
{
    struct raw_frame raw = {0};
    struct piece text = line;
    if (shows_value(line)) {
        resolver->pc_with_values = resolver->inlined_count ? resolver->inlined_pc : 0;
        return;
    }
    if (!take_heading(&text, &raw))
        return;
    if (find_last(text, " [inlined]")) {
        resolver_pass_inlined(resolver, raw.frame.pc, line);
        return;
    }
    struct piece name = text;
    raw.has_function = take(&name, " in ") && (take_ink(&name), !take(&name, "??"));

    struct module_text module = {.build_id = {line.end, line.end}};
    char path[4 * PATH_MAX]; /* as long as it can be with its escapes */
    char build_id[LONGEST_BUILD_ID + 1];
    if (!take_module(&text, &module, &raw.address) ||
        !copy_unescaped(module.path, path, sizeof path) ||
        !copy_unescaped(module.build_id, build_id, sizeof build_id)) {
        resolver_pass_physical(resolver, NULL);
        return;
    }
    raw.image = (clew_image){path, build_id[0] ? build_id : NULL, 0};
    /* Modules are loaded at even addresses, so the last bit tells if the pc was moved back. */
    raw.frame.module_address = raw.address + ((raw.frame.pc ^ raw.address) & 1);
    raw.place.end = text.start;
    raw.line_start = (struct piece){line.start, raw.place.start};
    skip_remark(&text);
    raw.line_end = text;
    resolver_pass_physical(resolver, &raw);
}
