/* The command line of the commands that print or read reports. */
#pragma once

#include "cli/file_options.h"

struct report_options {
    bool is_json;
    unsigned flags;
    clew_options files;
    clew_core_request core; /* `path` is as it was typed */
};

enum {
    OPTION_JSON = 0x100,
    OPTION_ARGS,
    OPTION_LOCALS,
    OPTION_GOROUTINES,
    OPTION_NO_STOP,
    OPTION_CORE,
    OPTION_EXE,
    OPTION_SYSROOT,
};

/* clang-format off */
#define HELP_OPTION {"help", no_argument, NULL, 'h'}

#define REPORT_OPTIONS                                    \
    {"json", no_argument, NULL, OPTION_JSON},             \
    {"args", no_argument, NULL, OPTION_ARGS},             \
    {"locals", no_argument, NULL, OPTION_LOCALS},         \
    {"goroutines", no_argument, NULL, OPTION_GOROUTINES}, \
    HELP_OPTION, FILE_OPTIONS

#define CORE_OPTIONS                                \
    {"core", required_argument, NULL, OPTION_CORE}, \
    {"exe", required_argument, NULL, OPTION_EXE},   \
    {"sysroot", required_argument, NULL, OPTION_SYSROOT}
/* clang-format on */

#define REPORT_OPTIONS_HELP                                                     \
    "      --json                       write one JSON document\n"              \
    "      --args                       show each function's arguments\n"       \
    "      --locals                     show each function's local variables\n" \
    "      --goroutines                 list a Go program's goroutines too\n" FILE_OPTIONS_HELP

#define CORE_OPTIONS_HELP                                                                    \
    "      --core CORE                  read a core dump, plain or compressed; - is stdin\n" \
    "      --exe FILE                   the program that made the core\n"                    \
    "      --sysroot DIR                holds the files of the machine that made the core\n"

struct report_command {
    const struct command *command;
    const struct option *known; /* any of those above */
    bool runs_a_program;        /* so the options end at the first other word */
    /* `words` are those that are not options, and end with NULL. Returns the exit status. */
    int (*act)(const struct report_options *options, char **words);
};

/* Reads the options and acts on them. Returns the exit status. */
int run_report_command(const struct report_command *command, int argc, char **argv);

/* The one that --core names. NULL on failure. */
clew_target *open_core(const struct report_options *options, clew_error *error);

/* False, with errno set, if the output failed. */
bool print_report(const struct report_options *options, const clew_stacks *stacks, int fd);
