/* `clew stack`: every thread's stack, from a process that goes on. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/report_options.h"

static int print_stacks(const struct report_options *options, const char *process)
{
    char *end;
    long pid = strtol(process, &end, 10);
    if (pid <= 0 || pid > INT_MAX || end[strspn(end, " \t\r\n")])
        return usage_error(&stack_command, "a process is given by its id, a positive number");
    clew_error error;
    clew_stacks *stacks = clew_process_stacks((int)pid, options->flags, &options->files, &error);
    if (!stacks) {
        complain_of(&error);
        return EXIT_FAILURE;
    }
    bool is_written = print_report(options, stacks, STDOUT_FILENO);
    if (!is_written && errno != EPIPE)
        complain("cannot write the output: %s", strerror(errno));
    clew_stacks_free(stacks);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_with(struct report_options *options, int argc, char **argv)
{
    static const struct option known[] = {{"no-stop", no_argument, NULL, 'n'}, REPORT_OPTIONS, {0}};
    for (int code; (code = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (code == 'h')
            return show_help(&stack_command);
        if (code == 'n')
            options->flags |= CLEW_NO_STOP;
        else if (!take_report_option(options, code, optarg))
            return usage_error(&stack_command, NULL);
    }
    if (argc - optind != 1)
        return usage_error(&stack_command, "give the id of one process");
    return print_stacks(options, argv[optind]);
}

static int run(int argc, char **argv)
{
    struct report_options options = DEFAULT_REPORT_OPTIONS;
    int status = run_with(&options, argc, argv);
    free_file_options(&options.files);
    return status;
}

const struct command stack_command = {
    .name = "stack",
    .summary = "print the stack of every thread of a process, which goes on",
    .help = "usage: clew stack [OPTIONS] PID\n\n"
            "Stops the threads of a process for a moment, and prints their stacks.\n\n"
            "      --no-stop                    stop nothing; show the threads that are "
            "asleep\n" REPORT_OPTIONS_HELP "\nexample: clew stack $(pidof server)\n",
    .run = run,
};
