#include "cli/output.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"

static void write_all(const char *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(STDOUT_FILENO, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            if (errno != EPIPE)
                complain("cannot write the output: %s", strerror(errno));
            _exit(EXIT_FAILURE);
        }
    }
}

void output_flush(struct output *output)
{
    write_all(output->buffer, output->used);
    output->used = 0;
}

void output_large(struct output *output, const char *bytes, size_t size)
{
    output_flush(output);
    if (size > sizeof output->buffer) {
        write_all(bytes, size);
        return;
    }
    memcpy(output->buffer, bytes, size);
    output->used = size;
}

static bool take_text(void *output, const char *bytes, size_t size)
{
    output_bytes(output, bytes, size);
    return true;
}

void output_text(struct output *output, const char *text, clew_quoting quoting)
{
    clew_write_text(text, quoting, take_text, output);
}

static inline void output_digits(struct output *output, uint64_t value, unsigned base,
                                 unsigned least_digits)
{
    char digits[20];
    size_t count = 0;
    do {
        digits[sizeof digits - ++count] = "0123456789abcdef"[value % base];
        value /= base;
    } while (value || count < least_digits);
    output_bytes(output, digits + sizeof digits - count, count);
}

void output_decimal(struct output *output, uint64_t value)
{
    output_digits(output, value, 10, 1);
}

void output_hex(struct output *output, uint64_t value, unsigned digits)
{
    output_string(output, "0x");
    output_digits(output, value, 16, digits);
}
