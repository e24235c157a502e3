#include "cli/requests.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"

/* Bounds a batch, and so the memory of its answers. No request comes near this length. */
#define BUFFER_SIZE ((size_t)256 << 10)
#define MOST_LINES ((size_t)1 << 13)

struct input {
    char *buffer;
    size_t size;
    bool has_ended;
    char **lines;
};

static bool wait_for_input(int milliseconds)
{
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, milliseconds) > 0;
}

/* Waits for some input, then takes all that is there. */
static bool read_input(struct input *input)
{
    do {
        ssize_t got = read(STDIN_FILENO, input->buffer + input->size, BUFFER_SIZE - input->size);
        if (got < 0 && errno == EAGAIN) {
            wait_for_input(-1);
        } else if (got < 0 && errno != EINTR) {
            complain("cannot read the input: %s", strerror(errno));
            return false;
        }
        input->size += got > 0 ? (size_t)got : 0;
        input->has_ended = got == 0;
    } while (!input->has_ended && input->size < BUFFER_SIZE && wait_for_input(0));
    return true;
}

static bool handle_whole_lines(struct input *input, request_handler *handle, void *context)
{
    char *next = input->buffer;
    char *end = next + input->size;
    for (size_t count = MOST_LINES; count == MOST_LINES;) {
        count = 0;
        for (char *newline;
             count < MOST_LINES && (newline = memchr(next, '\n', (size_t)(end - next)));
             next = newline + 1) {
            *newline = '\0';
            input->lines[count++] = next;
        }
        if (count && !handle(context, input->lines, count))
            return false;
    }
    input->size = (size_t)(end - next);
    memmove(input->buffer, next, input->size);
    if (input->size == BUFFER_SIZE)
        complain("a line of the input is longer than %zu bytes", BUFFER_SIZE);
    return input->size < BUFFER_SIZE;
}

bool serve_requests(char **arguments, size_t argument_count, request_handler *handle, void *context)
{
    if (argument_count)
        return handle(context, arguments, argument_count);
    struct input input = {
        .buffer = resize_array(NULL, BUFFER_SIZE, 1),
        .lines = resize_array(NULL, MOST_LINES, sizeof *input.lines),
    };
    bool served = true;
    while (served && !input.has_ended) {
        served = read_input(&input);
        if (input.has_ended && input.size && input.buffer[input.size - 1] != '\n')
            input.buffer[input.size++] = '\n';
        served = served && handle_whole_lines(&input, handle, context);
    }
    free(input.lines);
    free(input.buffer);
    return served;
}
