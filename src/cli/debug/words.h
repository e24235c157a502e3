/* Reading a command's text. Each `take_` moves `*text` past what it took, and the spaces after. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

const char *skip_spaces(const char *text);

/* Scratch copies. */
char *trimmed(const char *text, size_t size);
char *take_word(const char **text);

/* The length of the name of a command or setting at the start of `text`. */
size_t name_length(const char *text);

/* Takes `name`, or any start of it that has at least `least` letters, as a whole word. */
bool take_name(const char **text, const char *name, size_t least);

/* The same after a dash. */
bool take_flag(const char **text, const char *name);

/* A decimal number that is a whole word. */
bool take_number(const char **text, int64_t *number);

/* Up to one of `stops` that is in no quotes or brackets, which it also passes. */
char *take_until(const char **text, const char *stops, const char *openers, const char *closers);

/* Replaces C's escapes. The result may hold NULs, so `*size` is set too. */
char *unescaped(const char *text, size_t *size);

/* A path, with `~/` expanded and without quotes around it. */
const char *path_from(const char *text);

/* The `/4xw` of print, x and display. What it does not give is zero. */
struct format {
    int64_t count;
    char letter;
    char unit;
    bool is_raw;
};

/* False after a complaint. */
bool take_format(const char **text, struct format *format);

/* Of `thread apply` and `frame apply`. */
struct apply_flags {
    bool is_quiet;
    bool goes_on; /* after a failure */
};

bool take_apply_flag(const char **text, struct apply_flags *flags);
