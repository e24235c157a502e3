#include "cli/report_options.h"

#include <string.h>
#include <unistd.h>

static bool take_option(struct report_options *options, int code, char *value)
{
    switch (code) {
    case OPTION_JSON:
        options->is_json = true;
        return true;
    case OPTION_ARGS:
        options->flags |= CLEW_ARGS;
        return true;
    case OPTION_LOCALS:
        options->flags |= CLEW_LOCALS;
        return true;
    case OPTION_GOROUTINES:
        options->flags |= CLEW_GOROUTINES;
        return true;
    case OPTION_NO_STOP:
        options->flags |= CLEW_NO_STOP;
        return true;
    case OPTION_CORE:
        options->core.path = value;
        return true;
    case OPTION_EXE:
        options->core.exe = value;
        return true;
    case OPTION_SYSROOT:
        options->core.sysroot = value;
        return true;
    default:
        return take_file_option(&options->files, code, value);
    }
}

static int run_with(struct report_options *options, const struct report_command *command, int argc,
                    char **argv)
{
    const char *letters = command->runs_a_program ? "+h" : "h";
    for (int code; (code = getopt_long(argc, argv, letters, command->known, NULL)) != -1;) {
        if (code == 'h')
            return show_help(command->command);
        if (!take_option(options, code, optarg))
            return usage_error(command->command, NULL);
    }
    return command->act(options, argv + optind);
}

int run_report_command(const struct report_command *command, int argc, char **argv)
{
    struct report_options options = {.flags = CLEW_DEMANGLE | CLEW_USE_THREADS};
    int status = run_with(&options, command, argc, argv);
    free_file_options(&options.files);
    return status;
}

clew_target *open_core(const struct report_options *options, clew_error *error)
{
    clew_core_request request = options->core;
    if (strcmp(request.path, "-") == 0) {
        request.path = NULL;
        request.fd = STDIN_FILENO;
    }
    return clew_core_open(&request, &options->files, error);
}

bool print_report(const struct report_options *options, const clew_stacks *stacks, int fd)
{
    unsigned style = options->is_json ? CLEW_REPORT_JSON : clew_report_color_for(fd);
    return clew_report_to_fd(stacks, style, fd);
}
