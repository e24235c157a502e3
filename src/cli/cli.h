/* What the commands share. The command sees only the library's public headers. */
#pragma once

#include <clew/clew.h>
#include <getopt.h>

enum {
    EXIT_USAGE = 2,
};

struct command {
    const char *name;
    const char *tool_name; /* called by this name, clew is this command; or NULL */
    const char *summary;
    const char *help;
    int (*run)(int argc, char **argv);
};

extern const struct command run_command;
extern const struct command stack_command;
extern const struct command resolve_command;
extern const struct command addr2line_command;
extern const struct command symbolizer_command;
extern const struct command index_command;
extern const struct command dwarf_command;
extern const struct command debug_command;
extern const struct command dap_command;
extern const struct command profile_command;

/* Each prints one line on stderr. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
void complain_of(const clew_error *error);

/* Prints the command's help on stdout, and returns the exit status. */
int show_help(const struct command *command);

/* Prints `problem`, if there is one, and where to find help. Returns EXIT_USAGE. */
int usage_error(const struct command *command, const char *problem);

/* realloc, or the end of the command. */
void *resize_array(void *array, size_t count, size_t item_size);
