#include "cli/cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void complain(const char *format, ...)
{
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "clew: %s\n", line);
}

void complain_of(const clew_error *error)
{
    char line[8192];
    complain("%s", clew_error_format(error, line, sizeof line));
}

int show_help(const struct command *command)
{
    return fputs(command->help, stdout) < 0 || fflush(stdout) != 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int usage_error(const struct command *command, const char *problem)
{
    if (problem)
        complain("%s", problem);
    fprintf(stderr, "Try 'clew %s --help'.\n", command->name);
    return EXIT_USAGE;
}

void *resize_array(void *array, size_t count, size_t item_size)
{
    array = reallocarray(array, count ? count : 1, item_size);
    if (!array) {
        complain("out of memory");
        exit(EXIT_FAILURE);
    }
    return array;
}

static void add_debug_folder(clew_options *options, const char *folder)
{
    const char **folders = resize_array((void *)options->debug_folders,
                                        options->debug_folder_count + 1, sizeof *folders);
    folders[options->debug_folder_count++] = folder;
    options->debug_folders = folders;
}

static bool add_source_map(clew_options *options, char *pair)
{
    char *equals = strchr(pair, '=');
    if (!equals) {
        complain("--source-map takes FROM=TO");
        return false;
    }
    *equals = '\0';
    clew_source_map *maps =
        resize_array((void *)options->source_maps, options->source_map_count + 1, sizeof *maps);
    maps[options->source_map_count++] = (clew_source_map){pair, equals + 1};
    options->source_maps = maps;
    return true;
}

bool take_file_option(clew_options *options, int code, char *value)
{
    switch (code) {
    case OPTION_DEBUG_FOLDER:
        add_debug_folder(options, value);
        return true;
    case OPTION_SOURCE_MAP:
        return add_source_map(options, value);
    default:
        return false;
    }
}

void free_file_options(clew_options *options)
{
    free((void *)options->debug_folders);
    free((void *)options->source_maps);
}
