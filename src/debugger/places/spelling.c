#include "debugger/places/spelling.h"

#include "base/file.h"
#include "base/path.h"
#include "query/matcher.h"

#define OPERATOR "operator"
#define ANONYMOUS "(anonymous namespace)::"

struct spelling {
    const char *name;       /* without blanks, and a Go receiver's brackets */
    const char *parameters; /* from their bracket on, or "" */
};

static bool starts_operator(const char *text, const char *at)
{
    return string_starts_with(at, OPERATOR) && !is_word_character(at[strlen(OPERATOR)]) &&
           (at == text || !is_word_character(at[-1]));
}

/* The length of `operator<<` or `operator()`, whose brackets open nothing. */
static size_t operator_length(const char *at)
{
    size_t length = strlen(OPERATOR);
    length += strspn(at + length, " ");
    return length + (string_starts_with(at + length, "()") ? 2 : strspn(at + length, "<>[]=-"));
}

/* Past the bracket that closes the one at `at`. */
static const char *skip_brackets(const char *at)
{
    for (int depth = 0; *at;) {
        depth += (strchr("<[(", *at) != NULL) - (strchr(">])", *at) != NULL);
        if (at++, depth <= 0)
            break;
    }
    return at;
}

/* Only a blank that parts two words is kept, or a result type from the name after it. */
static char *copy_text(char *out, const char *text, const char *at, size_t length)
{
    for (const char *end = at + length; at < end; at++) {
        if (*at != ' ' || (at > text && !strchr(",(< ", at[-1]) && is_word_character(at[1])))
            *out++ = *at;
    }
    return out;
}

static struct spelling simplify(const char *text, bool keeps_arguments, struct arena *arena)
{
    char *name = arena_alloc(arena, strlen(text) + 2);
    if (!name)
        return (struct spelling){"", ""};
    char *out = name;
    const char *at = text;
    while (*at) {
        const char *next = at + 1;
        if (starts_operator(text, at)) {
            next = at + operator_length(at);
        } else if (string_starts_with(at, ANONYMOUS)) {
            at = next = at + strlen(ANONYMOUS);
        } else if (*at == '<' && at == text) {
            /* Rust's `<Type as Trait>::method`. */
            next = skip_brackets(at);
            const char *trait = strstr(at, " as ");
            out = copy_text(out, text, at + 1,
                            (size_t)((trait && trait < next ? trait : next - 1) - at) -
                                (next > at + 1));
            at = next;
        } else if (*at == '<' || *at == '[') {
            next = skip_brackets(at);
            at = keeps_arguments ? at : next;
        } else if (string_starts_with(at, "(*") && (at == text || at[-1] == '.')) {
            at = next = at + 2;
        } else if (*at == ')') {
            at = next;
        } else if (*at == '(') {
            /* A function is also the scope of its lambdas and local classes. */
            const char *inner = strstr(skip_brackets(at), "::");
            if (!inner)
                break;
            at = next = inner;
        }
        out = copy_text(out, text, at, (size_t)(next - at));
        at = next;
    }
    *out++ = '\0';
    *copy_text(out, text, at, strlen(at)) = '\0';
    return (struct spelling){name, out};
}

const char *function_stem(const char *wanted, struct arena *arena)
{
    const char *name = simplify(wanted, false, arena).name;
    const char *stem = name;
    for (const char *at = name; *at && !starts_operator(name, at); at++)
        stem = *at == ':' || *at == '.' ? at + 1 : stem;
    return starts_operator(stem, stem) ? OPERATOR : stem;
}

bool names_parameters(const char *wanted)
{
    struct arena arena = {0};
    bool names = simplify(wanted, false, &arena).parameters[0] != '\0';
    arena_release(&arena);
    return names;
}

/* Whether `tail` ends `text`, and is all of it or comes after one of `separators`. */
static bool ends_with_part(const char *text, const char *tail, const char *separators)
{
    if (strlen(text) < strlen(tail))
        return false;
    const char *start = text + strlen(text) - strlen(tail);
    return strcmp(start, tail) == 0 && (start == text || strchr(separators, start[-1]));
}

bool function_matches(const char *name, const char *wanted, struct arena *scratch)
{
    struct arena_mark mark = arena_mark(scratch);
    bool is_absolute = string_starts_with(wanted, "::");
    wanted += is_absolute ? 2 : 0;
    struct spelling theirs = simplify(wanted, true, scratch);
    bool has_arguments = strcmp(theirs.name, simplify(wanted, false, scratch).name) != 0;
    struct spelling ours = simplify(name, has_arguments, scratch);
    if (strcmp(theirs.parameters, "(void)") == 0)
        theirs.parameters = "()";
    bool matches = theirs.name[0] &&
                   ends_with_part(ours.name, theirs.name, is_absolute ? " " : " :./*&") &&
                   string_starts_with(ours.parameters, theirs.parameters);
    arena_rewind(scratch, mark);
    return matches;
}

/* Without `.` and `..`. Those that lead out of a relative path are dropped. */
static const char *tidy_path(const char *path, struct arena *arena)
{
    char *tidy = arena_alloc(arena, strlen(path) + 2);
    if (!tidy)
        return "";
    size_t size = 0;
    for (const char *part = path; *part; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        if (length == 2 && string_starts_with(part, "..")) {
            while (size > 0 && tidy[--size] != '/')
                continue;
        } else if (length > 1 || (length == 1 && *part != '.')) {
            tidy[size++] = '/';
            memcpy(tidy + size, part, length);
            size += length;
        }
        part += length;
    }
    tidy[size] = '\0';
    return tidy + (size > 0 && path[0] != '/');
}

bool file_matches(const char *path, const char *wanted, struct arena *scratch)
{
    if (!path || strcmp(path_base_name(path), path_base_name(wanted)) != 0)
        return false;
    struct arena_mark mark = arena_mark(scratch);
    const char *ours = tidy_path(path, scratch);
    const char *theirs = tidy_path(wanted, scratch);
    bool matches = ends_with_part(ours, theirs, "/") ||
                   (wanted[0] == '/' && ends_with_part(theirs, ours, "/")) ||
                   file_is_same(path, wanted);
    arena_rewind(scratch, mark);
    return matches;
}
