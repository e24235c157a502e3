#include "query/matcher.h"

#include "query/types.h"

#define VERDICT_COUNT ((size_t)1 << 16)
#define LONGEST_SIMILAR 64

struct verdict {
    const char *name;
    bool is_accepted;
};

/* What follows the last `::` that is outside all brackets. */
static const char *last_part_of(const char *name)
{
    const char *last = name;
    int depth = 0;
    for (const char *at = name; *at && !(at == last && string_starts_with(at, "operator")); at++) {
        depth += (strchr("<([{", *at) != NULL) - (strchr(">)]}", *at) != NULL);
        if (depth == 0 && at[0] == ':' && at[1] == ':')
            last = ++at + 1;
    }
    return last;
}

bool matcher_init(struct matcher *matcher, const clew_search *search, struct arena *arena)
{
    *matcher = (struct matcher){
        .match = search->match, .name = search->name, .last_part = last_part_of(search->name)};
    matcher->wants_only_types = search->tag_count > 0;
    for (size_t i = 0; i < search->tag_count; i++)
        matcher->wants_only_types &= is_type_tag(search->tags[i]);
    if (search->match == CLEW_MATCH_REGEX || search->match == CLEW_MATCH_SIMILAR)
        matcher->verdicts = ARENA_ARRAY(arena, struct verdict, VERDICT_COUNT);
    return search->match != CLEW_MATCH_REGEX ||
           regcomp(&matcher->regex, search->name, REG_EXTENDED | REG_NOSUB) == 0;
}

void matcher_release(struct matcher *matcher)
{
    if (matcher->match == CLEW_MATCH_REGEX)
        regfree(&matcher->regex);
}

struct span name_stem(const char *name)
{
    if (string_starts_with(name, "operator") && !is_word_character(name[strlen("operator")]))
        return (struct span){(const uint8_t *)name, strlen("operator")};
    const char *start = name;
    const char *end = NULL;
    const char *at = name;
    for (int depth = 0; *at && (depth || *at != '<'); at++) {
        if (*at == '[' && depth++ == 0 && !end)
            end = at;
        depth -= *at == ']' && depth > 0;
        if (*at == '.' && depth == 0) {
            start = at + 1;
            end = NULL;
        }
    }
    return (struct span){(const uint8_t *)start, (size_t)((end ? end : at) - start)};
}

static void mark_place(struct string_filter *filter, size_t offset)
{
    filter->bits[offset / 64 % COUNT_OF(filter->bits)] |= (uint64_t)1 << offset % 64;
}

/* Linkers let one string be the tail of another, so any place that ends alike counts. */
static void mark_places(struct string_filter *filter, struct span strings, const char *name,
                        bool is_stem)
{
    const uint8_t *end = strings.data + strings.size;
    size_t size = strlen(name) + !is_stem;
    for (const uint8_t *at = strings.data;
         size && (at = memmem(at, (size_t)(end - at), name, size)); at++) {
        if (is_stem && (at + size == end || is_word_character((char)at[size])))
            continue;
        size_t offset = (size_t)(at - strings.data);
        mark_place(filter, offset);
        if (is_stem && offset > 0 && at[-1] == '.') {
            while (offset > 0 && strings.data[offset - 1])
                mark_place(filter, --offset);
        }
    }
}

void string_filter_build(struct string_filter *filter, struct dwarf *file,
                         const struct matcher *matcher)
{
    struct span strings = section_whole(&file->sections[DEBUG_STR]);
    if (!strings.size)
        return;
    filter->file = file;
    mark_places(filter, strings, matcher->name, matcher->match == CLEW_MATCH_STEM);
    if (matcher->last_part != matcher->name)
        mark_places(filter, strings, matcher->last_part, false);
}

/* Insertions, deletions and changes, whatever the case. `b` is LONGEST_SIMILAR at most. */
static size_t edit_distance(struct span a, struct span b)
{
    size_t row[LONGEST_SIMILAR + 1];
    for (size_t j = 0; j <= b.size; j++)
        row[j] = j;
    for (size_t i = 0; i < a.size; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.size; j++) {
            size_t changed = diagonal + ((a.data[i] | 0x20) != (b.data[j] | 0x20));
            diagonal = row[j + 1];
            row[j + 1] = min_u64(changed, min_u64(row[j], diagonal) + 1);
        }
    }
    return row[b.size];
}

static struct span without_arguments(const char *name)
{
    return (struct span){(const uint8_t *)name, strcspn(name, "<[")};
}

static bool is_similar(const char *name, const char *wanted_name)
{
    struct span found = without_arguments(name);
    struct span wanted = without_arguments(wanted_name);
    size_t allowed = wanted.size < 5 ? 1 : 2;
    if (wanted.size > LONGEST_SIMILAR)
        return span_equal(found, wanted);
    return found.size + allowed >= wanted.size && found.size <= wanted.size + allowed &&
           edit_distance(found, wanted) <= allowed;
}

static bool judge(const struct matcher *matcher, const char *name)
{
    return matcher->match == CLEW_MATCH_REGEX ? regexec(&matcher->regex, name, 0, NULL, 0) == 0
                                              : is_similar(name, matcher->last_part);
}

bool matcher_accepts(struct matcher *matcher, const char *name)
{
    if (!name)
        return false;
    if (matcher->match == CLEW_MATCH_NAME)
        return (name[0] == matcher->last_part[0] && strcmp(name, matcher->last_part) == 0) ||
               (matcher->last_part != matcher->name && strcmp(name, matcher->name) == 0);
    if (matcher->match == CLEW_MATCH_STEM)
        return strstr(name, matcher->name) &&
               span_equal(name_stem(name), span_of_string(matcher->name));
    if (!matcher->verdicts)
        return judge(matcher, name);
    struct verdict *verdict =
        &matcher->verdicts[(hash_word(0, (uintptr_t)name) >> 32) % VERDICT_COUNT];
    if (verdict->name != name)
        *verdict = (struct verdict){name, judge(matcher, name)};
    return verdict->is_accepted;
}

bool matcher_accepts_die(struct matcher *matcher, const struct die *die, struct workspace *work)
{
    struct declaration declared = die_declaration(*die, work);
    struct inherited name = declared.name;
    struct inherited linkage = declared.linkage_name;
    return (name.unit && matcher_accepts_value(matcher, name.unit, name.value, work)) ||
           (linkage.unit && matcher_accepts_value(matcher, linkage.unit, linkage.value, work));
}

/* Inline namespaces, such as libstdc++'s __cxx11, and anonymous ones may be left out of a name. */
static bool is_transparent(clew_die scope)
{
    return scope.tag == DW_TAG_namespace &&
           (!clew_die_name(scope) || clew_die_attribute(scope, DW_AT_export_symbols).number);
}

static bool strip_suffix(struct span *text, const char *suffix)
{
    struct span tail = span_of_string(suffix ? suffix : "");
    if (!tail.size || !span_equal(span_from(*text, text->size - tail.size), tail))
        return false;
    text->size -= tail.size;
    return true;
}

bool matcher_accepts_scopes(const struct matcher *matcher, clew_die die)
{
    if (matcher->match != CLEW_MATCH_NAME || matcher->last_part == matcher->name)
        return true;
    const char *own = clew_die_name(die);
    if (own && strcmp(own, matcher->name) == 0)
        return true;
    struct span rest = {(const uint8_t *)matcher->name,
                        (size_t)(matcher->last_part - matcher->name)};
    for (int i = 0; i < MOST_SCOPES && strip_suffix(&rest, "::");) {
        struct span outer;
        do {
            die = qualifier_of(die);
            outer = rest;
        } while (!strip_suffix(&outer, clew_die_name(die)) && is_transparent(die) &&
                 ++i < MOST_SCOPES);
        if (rest.size == 0)
            return !die.tag;
        if (outer.size == rest.size)
            return false;
        rest = outer;
    }
    return rest.size == 0;
}
