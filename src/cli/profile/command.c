/* `clew profile`: from perf.data to stacks, a table or a flame graph. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/file_options.h"
#include "cli/profile/progress.h"
#include "cli/profile/summary.h"

struct job {
    const char *input;  /* NULL for stdin */
    const char *output; /* NULL for stdout */
    const char *format;
    clew_profile_request request;
    clew_sample_files files;
    clew_options options;
};

static const struct format {
    const char *name;
    clew_profile_format format;
    const char *endings[3]; /* of the files that are given it */
} formats[] = {
    {"script", CLEW_PROFILE_SCRIPT, {NULL}},
    {"folded", CLEW_PROFILE_FOLDED, {".folded", ".collapsed"}},
    {"pprof", CLEW_PROFILE_PPROF, {".pprof", ".pb.gz"}},
    {"svg", CLEW_PROFILE_SVG, {".svg"}},
    {"table", CLEW_PROFILE_TABLE, {NULL}},
    {0},
};

static bool is_for_file(const struct format *format, const char *path)
{
    for (const char *const *ending = format->endings; path && *ending; ending++) {
        if (strlen(path) >= strlen(*ending) &&
            strcmp(path + strlen(path) - strlen(*ending), *ending) == 0)
            return true;
    }
    return false;
}

static bool prints_to_terminal(const struct job *job)
{
    return !job->output && isatty(STDOUT_FILENO);
}

/* False if there is none of the name given. */
static bool choose_format(struct job *job)
{
    for (const struct format *format = formats; format->name; format++) {
        job->request.format = format->format;
        if (job->format ? strcmp(job->format, format->name) == 0 : is_for_file(format, job->output))
            return true;
    }
    job->request.format = prints_to_terminal(job) ? CLEW_PROFILE_TABLE : CLEW_PROFILE_SCRIPT;
    return !job->format;
}

static bool is_pipe(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode);
}

/* A script's stdin is often a pipe that nobody meant for us, and that has nothing in it. */
static bool has_recording_on_stdin(void)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    if (is_pipe(STDIN_FILENO))
        return poll(&input, 1, -1) != 1 || input.revents & POLLIN;
    char magic[8];
    return pread(STDIN_FILENO, magic, sizeof magic, 0) == sizeof magic &&
           memcmp(magic, "PERFILE2", sizeof magic) == 0;
}

static bool would_replace_input(const struct job *job)
{
    struct stat input, output;
    return job->output && stat(job->output, &output) == 0 && S_ISREG(output.st_mode) &&
           (job->input ? stat(job->input, &input) : fstat(STDIN_FILENO, &input)) == 0 &&
           input.st_dev == output.st_dev && input.st_ino == output.st_ino;
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

/* Ctrl-C is how `perf record -o - | clew profile` is ended, and it reaches both. */
static void outlive_first_interrupt(void)
{
    struct sigaction once = {.sa_handler = do_nothing,
                             .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    if (signal(SIGINT, SIG_IGN) != SIG_IGN)
        sigaction(SIGINT, &once, NULL);
}

static bool write_to_stdout(void *context, const char *bytes, size_t size)
{
    (void)context;
    return fwrite(bytes, 1, size, stdout) == size;
}

static bool write_profile(clew_profile *profile, struct job *job, clew_error *error)
{
    struct progress_line line = PROGRESS_LINE;
    clew_profile_request request = job->request;
    if (isatty(STDERR_FILENO) &&
        !(request.format == CLEW_PROFILE_SCRIPT && prints_to_terminal(job))) {
        request.on_progress = show_progress;
        request.progress_context = &line;
    }
    /* A limit on file size is then an error like a full disk, which leaves no temporary file. */
    signal(SIGXFSZ, SIG_IGN);
    setvbuf(stdout, NULL, _IONBF, 0);
    return job->output ? clew_profile_save(profile, &request, job->output, error)
                       : clew_profile_write(profile, &request, write_to_stdout, NULL, error);
}

static int do_job(struct job *job)
{
    if (!job->input && is_pipe(STDIN_FILENO))
        outlive_first_interrupt();
    clew_error error;
    clew_profile *profile =
        job->input
            ? clew_profile_open(job->input, &job->files, &job->options, &error)
            : clew_profile_open_fd(STDIN_FILENO, "stdin", &job->files, &job->options, &error);
    if (!profile && error.system_error == ENOENT)
        error.remedy = "make one with: perf record --call-graph dwarf PROGRAM";
    bool is_written = profile && write_profile(profile, job, &error);
    if (is_written)
        show_summary(clew_profile_summary_of(profile));
    else
        complain_of(&error);
    clew_profile_close(profile);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int do_with_default_cache(struct job *job)
{
    const char *home = getenv("HOME");
    char *cache = NULL;
    if (!job->files.build_id_cache && home && asprintf(&cache, "%s/.debug", home) >= 0)
        job->files.build_id_cache = cache;
    int status = do_job(job);
    free(cache);
    return status;
}

enum {
    OPTION_NO_INLINE = 256,
    OPTION_BY_PERIOD,
    OPTION_SYSROOT,
    OPTION_BUILD_ID_CACHE,
};

static const char *path_or_standard(const char *word)
{
    return strcmp(word, "-") == 0 ? NULL : word;
}

static bool take_option(struct job *job, int code)
{
    if (code == 'f')
        job->format = optarg;
    else if (code == 'o')
        job->output = path_or_standard(optarg);
    else if (code == 'e')
        job->request.event = optarg;
    else if (code == OPTION_NO_INLINE)
        job->request.no_inline = true;
    else if (code == OPTION_BY_PERIOD)
        job->request.by_period = true;
    else if (code == OPTION_SYSROOT)
        job->files.sysroot = optarg;
    else if (code == OPTION_BUILD_ID_CACHE)
        job->files.build_id_cache = optarg;
    else
        return take_file_option(&job->options, code, optarg);
    return true;
}

static int run_with(struct job *job, int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {"event", required_argument, NULL, 'e'},
        {"no-inline", no_argument, NULL, OPTION_NO_INLINE},
        {"by-period", no_argument, NULL, OPTION_BY_PERIOD},
        {"sysroot", required_argument, NULL, OPTION_SYSROOT},
        {"buildid-dir", required_argument, NULL, OPTION_BUILD_ID_CACHE},
        {"help", no_argument, NULL, 'h'},
        FILE_OPTIONS,
        {0},
    };
    for (int code; (code = getopt_long(argc, argv, "he:f:o:", options, NULL)) != -1;) {
        if (code == 'h')
            return show_help(&profile_command);
        if (!take_option(job, code))
            return usage_error(&profile_command, NULL);
    }
    if (argc - optind > 1)
        return usage_error(&profile_command, "name one recording");
    if (optind < argc)
        job->input = path_or_standard(argv[optind]);
    else if (!has_recording_on_stdin())
        job->input = "perf.data";
    if (!choose_format(job))
        return usage_error(&profile_command,
                           "the formats are script, folded, pprof, svg and table");
    if (job->request.format == CLEW_PROFILE_PPROF && prints_to_terminal(job))
        return usage_error(&profile_command, "pprof is not text; name a file with -o");
    if (would_replace_input(job))
        return usage_error(&profile_command, "-o names the recording itself");
    return do_with_default_cache(job);
}

static int run(int argc, char **argv)
{
    struct job job = {.request = {.use_threads = true}};
    int status = run_with(&job, argc, argv);
    free_file_options(&job.options);
    return status;
}

const struct command profile_command = {
    .name = "profile",
    .summary = "turn a recording of perf's into stacks, a table or a flame graph",
    .help =
        "usage: clew profile [OPTIONS] [RECORDING]\n\n"
        "Unwinds and names the samples of `perf record`. RECORDING is perf.data by default,\n"
        "or stdin if that has one or is named as -. With no format, a terminal gets the\n"
        "table, OUT what its ending asks for (.svg, .pprof, .folded), and all else the script.\n\n"
        "  -f, --format FORMAT              script, folded, pprof, svg or table\n"
        "  -o, --output OUT                 write to this file, whole or not at all\n"
        "  -e, --event NAME                 take only the samples of this event\n"
        "      --no-inline                  leave out inlined calls\n"
        "      --by-period                  weigh each sample by the events that it stands for\n"
        "      --sysroot DIR                look for the recorded files under DIR first\n"
        "      --buildid-dir DIR            perf's build-id cache (default: "
        "~/.debug)\n" FILE_OPTIONS_HELP
        "\nexample: perf record --call-graph dwarf ./server && clew profile -o flame.svg\n",
    .run = run,
};
