/* Where commands come from, and how they are carried out. */
#pragma once

#include <stdio.h>

#include "cli/debug/session.h"

/* With neither a file nor lines, it reads the standard input. */
struct reader {
    FILE *file;
    const struct texts *lines;
    size_t line_count; /* read so far */
    bool is_chatty;
};

/* input.c */

/* The current reader's next line, trimmed, as scratch; NULL at its end. */
const char *read_line(struct session *session, const char *prompt);

/* Whether the command was typed, so that gdb would say "Continuing." and the like. */
bool is_chatty(const struct session *session);

/* Whether it was typed at a terminal. */
bool is_interactive(const struct session *session);

/* True without asking, unless somebody is there to answer. */
bool confirm(struct session *session, const char *question);

/* script.c. False if the command failed. */
bool execute(struct session *session, const char *line);

/* Reads and runs commands from the standard input, until its end or `quit`. */
void converse(struct session *session);

/* Up to the first failure. */
bool run_lines(struct session *session, const struct texts *lines);
action do_source, do_quit;

/* blocks.c: the lines up to the matching `end`, as scratch. NULL after a complaint. */
const struct texts *read_block(struct session *session);
action do_if, do_while, do_loop_break, do_loop_continue;

/* macros.c: the one that the line starts with, or NULL. */
struct macro *find_macro(const struct session *session, const char *line);
bool run_macro(struct session *session, const struct macro *macro, const char *text);
action do_define, do_document;

/* table.c */
enum verb_flags {
    VERB_REPEATS = 1 << 0,      /* an empty line runs it again */
    VERB_REPEATS_BARE = 1 << 1, /* the same, without its arguments */
    VERB_OPENS_BLOCK = 1 << 2,
    VERB_TAKES_EXPRESSION = 1 << 3, /* these three guide completion */
    VERB_TAKES_PLACE = 1 << 4,
    VERB_TAKES_PATH = 1 << 5,
};

struct verb {
    const char *names; /* its own, then any others */
    action *run;
    unsigned flags;
    const char *usage;
    const char *summary;
};

/* Each ends with an empty verb. */
extern const struct verb verbs[], info_verbs[];

/* verbs.c: by any of its names, or the start of just one. NULL if there is none. */
const struct verb *take_verb(const struct verb *table, const char **text);

/* Says why take_verb found nothing. Returns false. */
bool refuse_verb(const struct verb *table, const char *text);
void add_verb_names(const struct verb *table, struct texts *names);
action do_info, do_help;

/* complete.c: what could stand in place of the end of `line`, from `*start` on. */
const struct texts *complete_line(struct session *session, const char *line, size_t *start);
action do_complete;

/* editor.c: it lasts as long as the process. NULL if libedit cannot be had. */
struct editor *editor_open(struct session *session);

/* As scratch. NULL at the end of the input, and when a line was dropped for SIGINT. */
const char *editor_read(struct editor *editor, const char *prompt);
void editor_remember(struct editor *editor, const char *line);
