/* A program's arguments, read as a shell would: quotes, expansions and redirections. */
#pragma once

#include "cli/debug/scratch.h"

struct shell_words {
    struct texts words;
    int streams[3];
};

/* Adds to `words`, and opens files. False after a complaint; close the result either way. */
bool shell_words_read(struct shell_words *result, const char *text, char **environment);
void shell_words_close(struct shell_words *result);

/* Whether reading it touches no file and depends on no variable. */
bool is_plain_shell_text(const char *text);

/* The word, quoted if a shell needs that. */
const char *shell_quoted(const char *word);
