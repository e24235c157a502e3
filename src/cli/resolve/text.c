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

static struct piece take_digits(struct piece *text, int (*is_digit)(int))
{
    const char *start = text->start;
    while (text->start < text->end && is_digit((unsigned char)*text->start))
        text->start++;
    return (struct piece){start, text->start};
}

/* The input ends with a NUL, which stops strtoull. */
static bool take_number(struct piece *text, int base, uint64_t *value)
{
    struct piece digits = take_digits(text, base == 16 ? isxdigit : isdigit);
    *value = size_of(digits) ? strtoull(digits.start, NULL, base) : 0;
    return size_of(digits) > 0;
}

/* Whether it was there: an escape sequence that sets the colour. */
static bool take_ink(struct piece *text)
{
    struct piece rest = *text;
    if (!take(&rest, "\033["))
        return false;
    while (size_of(take_digits(&rest, isdigit)) || take(&rest, ";"))
        continue;
    if (!take(&rest, "m"))
        return false;
    *text = rest;
    return true;
}

static const char *find_last(struct piece text, const char *word)
{
    const char *last = NULL;
    while ((text.start = memmem(text.start, size_of(text), word, strlen(word))))
        last = text.start++;
    return last;
}

/* Moves `text` past the frame's number and pc. */
static bool take_heading(struct piece *text, struct raw_frame *raw)
{
    for (const char *mark; (mark = memchr(text->start, '#', size_of(*text)));) {
        uint64_t number;
        text->start = mark + 1;
        if (!take_number(text, 10, &number) || !take(text, " "))
            continue;
        while (take(text, " "))
            continue;
        raw->style = take_ink(text) ? CLEW_REPORT_COLOR : 0;
        if (take(text, "0x") && take_number(text, 16, &raw->frame.pc)) {
            raw->number = number;
            raw->place.start = mark;
            take_ink(text);
            return true;
        }
    }
    return false;
}

/* Undoes the writer's \xNN. False if it does not fit. */
static bool copy_unescaped(struct piece text, char *copy, size_t size)
{
    for (; size_of(text) && size > 1; size--) {
        struct piece rest = text;
        if (take(&rest, "\\x") && size_of(take_digits(&rest, isxdigit)) >= 2) {
            *copy++ = (char)strtol((char[]){text.start[2], text.start[3], '\0'}, NULL, 16);
            text.start += strlen("\\xNN");
        } else {
            *copy++ = *text.start++;
        }
    }
    *copy = '\0';
    return size_of(text) == 0;
}

struct module_text {
    struct piece path;
    struct piece build_id;
};

/* Moves `text` past " (PATH+0xADDRESS)" and any build id. Names and paths may hold brackets too. */
static bool take_module(struct piece *text, struct module_text *module, uint64_t *address)
{
    const char *label = find_last(*text, ") (BuildId: ");
    const char *plus = find_last((struct piece){text->start, label ? label : text->end}, "+0x");
    if (!plus)
        return false;
    struct piece before = {text->start, plus};
    const char *bracket = find_last(before, " (/");
    bracket = bracket ? bracket : find_last(before, " (");
    text->start = plus + strlen("+0x");
    if (!bracket || !take_number(text, 16, address) || !take(text, ")"))
        return false;
    module->path = (struct piece){bracket + strlen(" ("), plus};
    if (!take(text, " (BuildId: "))
        return true;
    module->build_id = take_digits(text, isxdigit);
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

    struct module_text module = {0};
    char path[PATH_MAX];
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
