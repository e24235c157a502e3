/* The options of the commands that print stacks. */
#pragma once

#include "cli/file_options.h"

struct report_options {
    bool is_json;
    unsigned flags;
    clew_options files;
};

#define REPORT_OPTIONS \
    {"json", no_argument, NULL, 'j'}, {"help", no_argument, NULL, 'h'}, FILE_OPTIONS

#define REPORT_OPTIONS_HELP \
    "      --json                       write one JSON document\n" FILE_OPTIONS_HELP

#define DEFAULT_REPORT_OPTIONS                    \
    {                                             \
        .flags = CLEW_DEMANGLE | CLEW_USE_THREADS \
    }

static inline bool take_report_option(struct report_options *options, int code, char *value)
{
    options->is_json |= code == 'j';
    return code == 'j' || take_file_option(&options->files, code, value);
}

static inline bool print_report(const struct report_options *options, const clew_stacks *stacks,
                                int fd)
{
    return clew_report_to_fd(stacks,
                             options->is_json ? CLEW_REPORT_JSON : clew_report_color_for(fd), fd);
}
