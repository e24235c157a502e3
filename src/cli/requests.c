#include "cli/requests.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/cli.h"

/* Only the part that is used costs memory. No request comes near this length. */
#define BUFFER_SIZE ((size_t)4 << 20)
#define USUAL_LINE_SIZE 16
#define LEAST_BATCH ((size_t)4 << 10)
#define LARGEST_BATCH ((size_t)128 << 10)

/*
 * A larger batch is faster, since each part of the debug info is visited once for it, but takes
 * some 200 bytes a line. So it is kept to about a twentieth of the memory that is in use already.
 */
static size_t batch_size(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    size_t lines = (size_t)usage.ru_maxrss / 4; /* of kilobytes */
    return lines < LEAST_BATCH ? LEAST_BATCH : lines > LARGEST_BATCH ? LARGEST_BATCH : lines;
}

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

/* Waits for some input, then takes what is there, up to `wanted` bytes more. */
static bool read_input(struct input *input, size_t wanted)
{
    size_t end = input->size + wanted < BUFFER_SIZE ? input->size + wanted : BUFFER_SIZE;
    do {
        ssize_t got = read(STDIN_FILENO, input->buffer + input->size, end - input->size);
        if (got < 0 && errno == EAGAIN) {
            wait_for_input(-1);
        } else if (got < 0 && errno != EINTR) {
            complain("cannot read the input: %s", strerror(errno));
            return false;
        }
        input->size += got > 0 ? (size_t)got : 0;
        input->has_ended = got == 0;
    } while (!input->has_ended && input->size < end && wait_for_input(0));
    if (input->has_ended && input->size && input->buffer[input->size - 1] != '\n')
        input->buffer[input->size++] = '\n';
    return true;
}

/* Returns how many whole lines there are, up to `most`, and sets `*size` to their bytes. */
static size_t split_lines(struct input *input, size_t most, size_t *size)
{
    char *next = input->buffer;
    char *end = next + input->size;
    size_t count = 0;
    for (char *newline; count < most && (newline = memchr(next, '\n', (size_t)(end - next)));
         next = newline + 1) {
        *newline = '\0';
        input->lines[count++] = next;
    }
    *size = (size_t)(next - input->buffer);
    return count;
}

static bool serve_input(struct input *input, request_handler *handle, void *context)
{
    while (input->size || !input->has_ended) {
        size_t most = batch_size();
        bool has_line = memchr(input->buffer, '\n', input->size) != NULL;
        if (!has_line && input->size == BUFFER_SIZE) {
            complain("a line of the input is longer than %zu bytes", BUFFER_SIZE);
            return false;
        }
        bool tops_up = input->size < most * USUAL_LINE_SIZE / 2 && wait_for_input(0);
        if (!input->has_ended && (!has_line || tops_up) &&
            !read_input(input, most * USUAL_LINE_SIZE))
            return false;
        size_t size;
        size_t count = split_lines(input, most, &size);
        if (count && !handle(context, input->lines, count))
            return false;
        input->size -= size;
        memmove(input->buffer, input->buffer + size, input->size);
    }
    return true;
}

bool serve_requests(char **arguments, size_t argument_count, request_handler *handle, void *context)
{
    if (argument_count)
        return handle(context, arguments, argument_count);
    struct input input = {
        .buffer = resize_array(NULL, BUFFER_SIZE, 1),
        .lines = resize_array(NULL, LARGEST_BATCH, sizeof *input.lines),
    };
    bool served = serve_input(&input, handle, context);
    free(input.lines);
    free(input.buffer);
    return served;
}
