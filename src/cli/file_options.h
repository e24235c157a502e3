/* The options of every command that reads debug info. */
#pragma once

#include "cli/cli.h"

enum {
    OPTION_DEBUG_FOLDER = 0x1000, /* above every command's own codes */
    OPTION_SOURCE_MAP,
    OPTION_ARCH,
    OPTION_DEBUGINFOD,
    OPTION_NO_DEBUGINFOD,
};

/* clang-format off */
#define FILE_OPTIONS                                                        \
    {"debug-file-directory", required_argument, NULL, OPTION_DEBUG_FOLDER}, \
    {"source-map", required_argument, NULL, OPTION_SOURCE_MAP},             \
    {"default-arch", required_argument, NULL, OPTION_ARCH},                 \
    {"debuginfod", no_argument, NULL, OPTION_DEBUGINFOD},                   \
    {"no-debuginfod", no_argument, NULL, OPTION_NO_DEBUGINFOD}
/* clang-format on */

#define FILE_OPTIONS_HELP                                                                     \
    "      --debug-file-directory DIR   also look for debug files in DIR\n"                   \
    "      --debuginfod                 download missing debug files from $DEBUGINFOD_URLS\n" \
    "      --no-debuginfod              undo an earlier --debuginfod\n"                       \
    "      --default-arch ARCH          read this slice of a universal Mach-O file\n"         \
    "      --source-map FROM=TO         report source paths under FROM as under TO\n"

/* False, after a complaint if one is due, for a bad value or any other option. */
bool take_file_option(clew_options *options, int code, char *value);
void free_file_options(clew_options *options);
