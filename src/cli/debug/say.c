#include "cli/debug/say.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/debug/interrupts.h"
#include "cli/debug/scratch.h"

#define LAYOUT "\n\t"

static struct {
    int fd;
    size_t used;
    char bytes[8192];
} pending = {.fd = STDOUT_FILENO};

void say_flush(void)
{
    for (size_t done = 0; done < pending.used;) {
        ssize_t written = write(pending.fd, pending.bytes + done, pending.used - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno == EAGAIN) { /* the program shares the stream, and may have changed it */
            poll(&(struct pollfd){.fd = pending.fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            if (pending.fd == STDOUT_FILENO)
                end_for_output(errno);
            break;
        }
    }
    pending.used = 0;
}

void say_verbatim(const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (pending.used == sizeof pending.bytes)
            say_flush();
        pending.bytes[pending.used++] = bytes[i];
    }
}

static bool to_pending(void *context, const char *bytes, size_t size)
{
    (void)context;
    say_verbatim(bytes, size);
    return true;
}

static void say_list(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
static void say_list(const char *format, va_list arguments)
{
    size_t head = strspn(format, LAYOUT), size = strlen(format), tail = 0;
    while (head + tail < size && strchr(LAYOUT, format[size - tail - 1]))
        tail++;
    size_t mark = scratch_mark();
    char *text = scratch_format_list(format, arguments) + head;
    text[strlen(text) - tail] = '\0';
    say_verbatim(format, head);
    clew_write_text(text, CLEW_QUOTE_TERMINAL, to_pending, NULL);
    say_verbatim(format + size - tail, tail);
    scratch_release(mark);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
}

void say_block(const char *text)
{
    while (*text) {
        size_t size = strcspn(text, LAYOUT), spaces = strspn(text + size, LAYOUT);
        say("%.*s", (int)size, text);
        say_verbatim(text + size, spaces);
        text += size + spaces;
    }
}

bool fail(const char *format, ...)
{
    say_flush();
    pending.fd = STDERR_FILENO;
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
    say("\n");
    say_flush();
    pending.fd = STDOUT_FILENO;
    return false;
}

bool fail_with(const clew_error *error)
{
    char line[8192];
    return fail("%s", clew_error_format(error, line, sizeof line));
}
