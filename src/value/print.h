/* Values as text: what languages build their own ways from. */
#pragma once

#include "value/language.h"

struct printer {
    struct writer *writer;
    clew_print_options options; /* with the defaults filled in */
    unsigned depth;             /* 1 while the outermost value is being written */
    unsigned indent;
    size_t flushed;            /* bytes that have left the writer's buffer */
    uint64_t compared;         /* bytes read in search of repeats */
    const struct trail *trail; /* the pointers that were followed to get here */
    bool omits_type; /* for a language that names types: what is around has told this one */
    unsigned pointers_followed; /* for a language that follows only a few */
};

/* Any value, within the limits. One that is not present is written as the reason. */
void print_value(struct printer *printer, clew_value *value);

/* Whether the limit on bytes has been reached. */
bool printer_is_full(const struct printer *printer);

struct punctuation {
    const char *open;
    const char *close;
    const char *after_name; /* NULL to leave members' names out */
    const char *before_key;
    const char *after_key;
    bool folds_repeats;    /* `0 <repeats 16 times>` */
    bool numbers_elements; /* `[0] = 1` */
};

/* `{a = 1, b = 2}`, `{[key] = 1}` and `{1, 2}` */
extern const struct punctuation c_punctuation;

/* Members, elements or entries, with `...` in place of those past a limit. */
void print_children(struct printer *printer, clew_value *value, const struct punctuation *marks);

/* What a pointer led to; `<cycle>` if that is already being written. */
void print_pointee(struct printer *printer, clew_value *pointee);

/* All of an array of characters, NULs too, in quotes. */
void print_string(struct printer *printer, clew_value *array);

void print_type_name(struct printer *printer, const struct type *type);

/* ` <name+8>`, if a symbol holds the address. */
void print_symbol_at(struct printer *printer, clew_target *target, uint64_t address);

/* With the fewest digits that read back as the same float of `size` bytes. */
void print_shortest_real(struct printer *printer, long double real, uint64_t size);

/* The rest is for the files of the printer. */

void print_as_c(struct printer *printer, clew_value *value);

/* As print_children, whatever its view. */
void print_stored_children(struct printer *printer, clew_value *value,
                           const struct punctuation *marks);

/* Why it is not present. */
void print_absence(struct printer *printer, clew_value *value, clew_value_state state);

/* A value whose type is a number's, in the format asked for or its own. Not a pointer's extras. */
void print_number(struct printer *printer, clew_value *value, wide_integer bits);

/* `'a'` */
void print_character(struct printer *printer, const struct type *type, uint32_t code);

/* An array of characters as C has them, where a last NUL only ends it. */
void print_character_array(struct printer *printer, clew_value *array);

/* The string that a pointer to characters or a flexible array starts, after a space. */
void print_c_string(struct printer *printer, clew_value *pointer);

/* More equal elements in a row than this are written once. */
#define MOST_REPEATS 10

/* How many elements from `index` on are equal to that one. */
uint64_t count_repeats(struct printer *printer, clew_value *array, uint64_t index);
void print_repeats(struct printer *printer, uint64_t count);
