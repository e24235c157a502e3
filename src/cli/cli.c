#include "cli/cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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
