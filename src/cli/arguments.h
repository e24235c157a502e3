/* A command line with its @FILE words replaced by the words in those files. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define SPACES " \t\n\v\f\r"

/* Every word is a copy that may be changed. `words` ends with NULL, as argv does. */
struct arguments {
    char **words;
    int count;
};

/*
 * The words of `preset`, which may be NULL, go before those of argv. An @FILE that cannot be read
 * stays as it is. False after a complaint; free the arguments either way.
 */
bool arguments_expand(struct arguments *arguments, int argc, char **argv, const char *preset);
void arguments_free(struct arguments *arguments);

/* For --version of a command that stands in for another tool. Returns the exit status. */
int show_version(const char *tool_name);
