/* `clew run`: run a program as it would run alone, and report its crash. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/report_options.h"

/* As the shell's. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNALLED = 128,
};

/*
 * The other end of a pipe must see the program close it, so we keep no copy of what it inherited,
 * but for stderr. The library's own descriptors are those that close on exec.
 */
static void drop_inherited_descriptors(void *options, int pid)
{
    (void)options;
    (void)pid;
    DIR *folder = opendir("/proc/self/fd");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        int fd = atoi(entry->d_name);
        if (isdigit((unsigned char)entry->d_name[0]) && fd != STDERR_FILENO &&
            fcntl(fd, F_GETFD) == 0)
            close(fd);
    }
    if (folder)
        closedir(folder);
}

static void report_crash(void *options, const clew_stacks *stacks, const clew_error *error)
{
    if (stacks)
        print_report(options, stacks, STDERR_FILENO);
    else
        complain_of(error);
}

static void report_untraced(void *options, const char *reason)
{
    (void)options;
    complain("running untraced, so a crash will not be reported: %s", reason);
}

/* A shell script ends on Ctrl-C only if its command really died of SIGINT. */
static int exit_as(int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    int number = WTERMSIG(status);
    if (clew_signal_asks_to_end(number)) {
        signal(number, SIG_DFL);
        raise(number);
    }
    return EXIT_SIGNALLED + number;
}

static int run_with(struct report_options *options, int argc, char **argv)
{
    static const struct option known[] = {REPORT_OPTIONS, {0}};
    for (int code; (code = getopt_long(argc, argv, "+h", known, NULL)) != -1;) {
        if (code == 'h')
            return show_help(&run_command);
        if (!take_report_option(options, code, optarg))
            return usage_error(&run_command, NULL);
    }
    if (optind == argc)
        return usage_error(&run_command, "give a program to run");

    clew_run_callbacks callbacks = {.started = drop_inherited_descriptors,
                                    .crashed = report_crash,
                                    .untraced = report_untraced,
                                    .context = options};
    clew_error error;
    int status;
    if (clew_run(argv + optind, &callbacks, options->flags, &options->files, &status, &error))
        return exit_as(status);
    complain_of(&error);
    return error.system_error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static int run(int argc, char **argv)
{
    struct report_options options = DEFAULT_REPORT_OPTIONS;
    int status = run_with(&options, argc, argv);
    free_file_options(&options.files);
    return status;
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
