/* `clew resolve`: fill in reports that were made where debug info was missing. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/report_options.h"
#include "cli/resolve/resolver.h"

#define READ_SIZE (64 << 10)

/* A log that is being followed is answered when it has been quiet for this long. */
#define QUIET_MILLISECONDS 200

struct input {
    int fd;
    char *bytes; /* with a NUL after them */
    size_t size;
    size_t capacity;
    bool is_over;
};

static bool is_quiet(const struct input *input)
{
    return input->bytes[input->size - 1] == '\n' &&
           poll(&(struct pollfd){.fd = input->fd, .events = POLLIN}, 1, QUIET_MILLISECONDS) == 0;
}

/* A frame can take several lines, so this reads to the end or to a pause. False on failure. */
static bool read_burst(struct input *input)
{
    input->size = 0;
    while (!input->is_over && !(input->size && is_quiet(input))) {
        if (input->capacity - input->size <= READ_SIZE) {
            input->capacity = 2 * (input->size + READ_SIZE);
            input->bytes = resize_array(input->bytes, input->capacity, 1);
        }
        ssize_t got = read(input->fd, input->bytes + input->size, READ_SIZE);
        if (got < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = input->fd, .events = POLLIN}, 1, -1);
        else if (got < 0 && errno != EINTR)
            return false;
        input->is_over = got == 0;
        input->size += got > 0 ? (size_t)got : 0;
        input->bytes[input->size] = '\0';
    }
    return true;
}

static int resolve_file(const char *path, const clew_options *options)
{
    bool is_stdin = strcmp(path, "-") == 0;
    struct input input = {.fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC)};
    struct modules modules = {.options = options};
    static struct output output; /* so that only the pages that are used are touched */
    while (input.fd >= 0 && !input.is_over && read_burst(&input)) {
        resolve_log(&modules, (struct piece){input.bytes, input.bytes + input.size}, &output);
        output_flush(&output);
    }
    if (!input.is_over)
        complain_of(&(clew_error){.status = CLEW_ERROR_SYSTEM,
                                  .system_error = errno,
                                  .what = "cannot read",
                                  .path = is_stdin ? "standard input" : path});
    modules_free(&modules);
    free(input.bytes);
    return input.is_over ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int act(const struct report_options *options, char **words)
{
    if (words[0] && words[1])
        return usage_error(&resolve_command, "give one report, or none to read standard input");
    return resolve_file(words[0] ? words[0] : "-", &options->files);
}

static int run(int argc, char **argv)
{
    static const struct option known[] = {HELP_OPTION, FILE_OPTIONS, {0}};
    struct report_command command = {.command = &resolve_command, .known = known, .act = act};
    return run_report_command(&command, argc, argv);
}

const struct command resolve_command = {
    .name = "resolve",
    .summary = "fill in a report that was made where debug info was missing",
    .help = "usage: clew resolve [OPTIONS] [REPORT]\n\n"
            "Copies a text or JSON report, or a log that holds some, and fills in the frames that\n"
            "lack names or lines. Files are matched by build id. With no REPORT, reads standard\n"
            "input.\n\n" FILE_OPTIONS_HELP
            "\nexample: journalctl -u server | clew resolve --debug-file-directory symbols\n",
    .run = run,
};
