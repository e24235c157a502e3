/* `clew stack`: every thread's stack, from a process that goes on or from a core. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/report_options.h"

static int print_stacks(const struct report_options *options, clew_stacks *stacks,
                        const clew_error *error)
{
    if (!stacks) {
        complain_of(error);
        return EXIT_FAILURE;
    }
    bool is_written = print_report(options, stacks, STDOUT_FILENO);
    if (!is_written && errno != EPIPE)
        complain("cannot write the output: %s", strerror(errno));
    clew_stacks_free(stacks);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int print_process(const struct report_options *options, const char *process)
{
    char *end;
    long pid = strtol(process, &end, 10);
    if (pid <= 0 || pid > INT_MAX || end[strspn(end, " \t\r\n")])
        return usage_error(&stack_command, "a process is given by its id, a positive number");
    clew_error error;
    clew_stacks *stacks = clew_process_stacks((int)pid, options->flags, &options->files, &error);
    return print_stacks(options, stacks, &error);
}

static int print_core(const struct report_options *options)
{
    clew_error error;
    clew_target *target = open_core(options, &error);
    clew_stacks *stacks = target ? clew_target_stacks(target, options->flags, &error) : NULL;
    int status = print_stacks(options, stacks, &error);
    clew_target_close(target);
    return status;
}

static int act(const struct report_options *options, char **words)
{
    const clew_core_request *core = &options->core;
    if (core->path && (words[0] || (options->flags & CLEW_NO_STOP)))
        return usage_error(&stack_command, "--core goes with neither a process nor --no-stop");
    if (core->path)
        return print_core(options);
    if (core->exe || core->sysroot)
        return usage_error(&stack_command, "--exe and --sysroot go with --core");
    if (!words[0] || words[1])
        return usage_error(&stack_command, "give the id of one process, or --core");
    return print_process(options, words[0]);
}

static int run(int argc, char **argv)
{
    static const struct option known[] = {
        {"no-stop", no_argument, NULL, OPTION_NO_STOP}, CORE_OPTIONS, REPORT_OPTIONS, {0}};
    struct report_command command = {.command = &stack_command, .known = known, .act = act};
    return run_report_command(&command, argc, argv);
}

const struct command stack_command = {
    .name = "stack",
    .summary = "print the stack of every thread of a process, which goes on, or of a core",
    .help =
        "usage: clew stack [OPTIONS] PID\n"
        "       clew stack [OPTIONS] --core CORE [--exe FILE] [--sysroot DIR]\n\n"
        "Stops the threads of a process for a moment, and prints their stacks. Or prints those\n"
        "of a core dump.\n\n"
        "      --no-stop                    stop nothing; show the threads that are "
        "asleep\n" CORE_OPTIONS_HELP REPORT_OPTIONS_HELP "\nexample: clew stack $(pidof server)\n",
    .run = run,
};
