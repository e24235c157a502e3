/* Whether a name is one that a search wants. Each thread has a matcher of its own. */
#pragma once

#include <regex.h>

#include "query/query.h"

/* A bit for each offset of .debug_str, modulo its size, at which a wanted name starts. */
struct string_filter {
    const struct dwarf *file; /* NULL: no filter */
    uint64_t bits[1024];
};

struct matcher {
    clew_match match;
    const char *name;
    const char *last_part; /* of a qualified name; otherwise `name` */
    bool wants_only_types; /* whose origins are types too, so no other name matters */
    const struct string_filter *filter;
    regex_t regex;
    struct verdict *verdicts; /* of costly matches, by the string's address */
};

/* False if the expression is invalid. End with matcher_release. */
bool matcher_init(struct matcher *matcher, const clew_search *search, struct arena *arena);
void matcher_release(struct matcher *matcher);

/* Reads all the file's strings once, so that a scan need not fetch each name. */
void string_filter_build(struct string_filter *filter, struct dwarf *file,
                         const struct matcher *matcher);

static inline bool is_word_character(char character)
{
    return character == '_' || (unsigned char)character >= 0x80 ||
           (character >= '0' && character <= '9') ||
           ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
}

/* See CLEW_MATCH_STEM. */
struct span name_stem(const char *name);

/* For a qualified name, the last part is enough here. */
bool matcher_accepts(struct matcher *matcher, const char *name);

static ALWAYS_INLINE bool matcher_accepts_value(struct matcher *matcher, struct unit *unit,
                                                struct value value, struct workspace *work)
{
    const struct string_filter *filter = matcher->filter;
    if (value.class == VALUE_STRING_OFFSET && filter->file == unit->dwarf &&
        LIKELY(
            !(filter->bits[value.number / 64 % COUNT_OF(filter->bits)] >> value.number % 64 & 1)))
        return false;
    return matcher_accepts(matcher, value_string(unit, value, work));
}

/* Whether the DIE's own or inherited name or linkage name is accepted. */
bool matcher_accepts_die(struct matcher *matcher, const struct die *die, struct workspace *work);

/* For a DIE that was accepted: whether the scopes around it are those that the name states. */
bool matcher_accepts_scopes(const struct matcher *matcher, clew_die die);
