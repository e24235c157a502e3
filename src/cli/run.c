/* `clew run`: run a program as it would run alone, and report its crash. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/report_options.h"

/* As the shell's. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNALLED = 128,
};

struct run {
    const struct report_options *options;
    bool is_explained; /* should the program be killed */
};

static void report_crash(void *context, const clew_stacks *stacks, const clew_error *error)
{
    struct run *run = context;
    run->is_explained = stacks != NULL;
    if (stacks)
        print_report(run->options, stacks, STDERR_FILENO);
    else
        complain_of(error);
}

static void report_untraced(void *context, const char *reason)
{
    (void)context;
    complain("running untraced, so a crash will not be reported: %s", reason);
}

static int exit_as(const struct run *run, int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    int number = WTERMSIG(status);
    if (clew_signal_asks_to_end(number)) {
        /* A shell script ends on Ctrl-C only if its command really died of SIGINT. */
        signal(number, SIG_DFL);
        raise(number);
    } else if (!run->is_explained) {
        complain("the program died of signal %d (%s)", number, strsignal(number));
    }
    return EXIT_SIGNALLED + number;
}

static int act(const struct report_options *options, char **words)
{
    if (!words[0])
        return usage_error(&run_command, "give a program to run");

    struct run run = {.options = options};
    clew_run_callbacks callbacks = {
        .crashed = report_crash, .untraced = report_untraced, .context = &run};
    unsigned flags = options->flags | CLEW_HAND_OVER_DESCRIPTORS;
    clew_error error;
    int status;
    if (clew_run(words, &callbacks, flags, &options->files, &status, &error))
        return exit_as(&run, status);
    complain_of(&error);
    return error.system_error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static int run(int argc, char **argv)
{
    static const struct option known[] = {REPORT_OPTIONS, {0}};
    struct report_command command = {
        .command = &run_command, .known = known, .runs_a_program = true, .act = act};
    return run_report_command(&command, argc, argv);
}

const struct command run_command = {
    .name = "run",
    .summary = "run a program; if it crashes, print the stack of every thread",
    .help = "usage: clew run [OPTIONS] -- PROGRAM [ARGUMENT...]\n\n"
            "Runs a program as it would run alone. If a signal kills it, reports every thread on\n"
            "stderr, and exits with 128 plus the signal's number.\n\n" REPORT_OPTIONS_HELP
            "\nexample: clew run -- ./server --port 8080\n",
    .run = run,
};
