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

static int act(const struct report_options *options, char **words)
{
    if (!words[0] || words[1])
        return usage_error(&stack_command, "give the id of one process");
    return print_stacks(options, words[0]);
}

static int run(int argc, char **argv)
{
    static const struct option known[] = {
        {"no-stop", no_argument, NULL, OPTION_NO_STOP}, REPORT_OPTIONS, {0}};
    struct report_command command = {.command = &stack_command, .known = known, .act = act};
    return run_report_command(&command, argc, argv);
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
