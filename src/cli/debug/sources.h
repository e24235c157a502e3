/* Source files, and their lines. */
#pragma once

#include "cli/debug/session.h"

struct source {
    struct source *next;
    char *path;        /* as the program has it */
    const char *shown; /* its end: less the folder in which it was compiled */
    char *found_at;    /* NULL until it was read */
    uint64_t address;  /* of some of its code */
    struct texts lines;
    bool was_missed;
};

/* sources.c. `address` is that of any code from the file. */
struct source *source_at(struct session *session, const char *path, uint64_t address);
const char *shown_path(struct session *session, const char *path, uint64_t address);

/* The same, given the folder in which it was compiled, or NULL. */
const char *path_in_unit(const char *path, const char *folder);

/* NULL, or why it cannot be read. */
const char *read_source(struct session *session, struct source *source);
void forget_sources(struct session *session);
bool path_ends_with(const char *path, const char *end);
action do_directory, set_substitute_path;

/* list.c */
void list_from(struct session *session, const char *file, uint32_t line, uint64_t address);

/* Makes sure that there is a current file: at first, main's. False after a complaint. */
bool need_listing(struct session *session);

/* Of the current file. False after a complaint. */
bool say_lines(struct session *session, uint32_t first, uint32_t last);
action do_list;

/* lines.c: whether a line starts at a module's address, by the table of the unit that has `die`. */
bool starts_line(clew_die die, uint64_t address);
const char *language_name(clew_language language);
action info_line, info_source;
