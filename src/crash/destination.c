#include "crash/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/writer.h"

/* The report's file, one that is being mapped, and one that the guard reads meanwhile. */
#define DESCRIPTORS_NEEDED 3

/* From <linux/close_range.h>, which musl's toolchains do not have. */
#define SYSCALL_CLOSE_RANGE 436
#define CLOSE_IN_OWN_COPY 2

struct destination destination_of(const clew_crash_options *options)
{
    return (struct destination){.options = options,
                                .fd = options->fd > 0 ? options->fd : STDERR_FILENO,
                                .style = options->style};
}

static int open_report_file(const char *pattern)
{
    char path[PATH_MAX];
    struct writer writer = writer_to_string(path, sizeof path);
    for (const char *mark; (mark = strstr(pattern, "%p")); pattern = mark + strlen("%p")) {
        write_bytes(&writer, pattern, (size_t)(mark - pattern));
        write_signed(&writer, getpid());
    }
    write_string(&writer, pattern);
    return writer.failed
               ? -1
               : open(writer_string(&writer),
                      O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0600);
}

void destination_open(struct destination *destination)
{
    const clew_crash_options *options = destination->options;
    if (options->sink)
        return;
    int fd = options->path ? open_report_file(options->path) : -1;
    if (fd >= 0) {
        destination->fd = fd;
        destination->owns_fd = true;
    }
    destination->style |= clew_report_color_for(destination->fd);
}

static bool deliver(void *context, const char *bytes, size_t size)
{
    struct destination *destination = context;
    const clew_crash_options *options = destination->options;
    destination->was_written_to = true;
    return options->sink ? options->sink(options->context, bytes, size)
                         : descriptor_sink(&destination->fd, bytes, size);
}

bool destination_write(struct destination *destination, const clew_stacks *stacks)
{
    return clew_report(stacks, destination->style, deliver, destination);
}

void destination_close(struct destination *destination)
{
    if (destination->owns_fd)
        close(destination->fd);
}

static bool has_enough_descriptors(void)
{
    int fds[DESCRIPTORS_NEEDED];
    size_t count = 0;
    while (count < COUNT_OF(fds) && (fds[count] = open("/", O_PATH | O_CLOEXEC)) >= 0)
        count++;
    bool has_enough = count == COUNT_OF(fds) || (errno != EMFILE && errno != ENFILE);
    while (count)
        close(fds[--count]);
    return has_enough;
}

void free_some_descriptors(const clew_crash_options *options)
{
    struct rlimit limit;
    if (has_enough_descriptors() || getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    if (setrlimit(RLIMIT_NOFILE, &limit) == 0 && has_enough_descriptors())
        return;
    /* The highest are the likeliest to have leaked. Other threads keep theirs. */
    int fd = (int)min_u64(limit.rlim_max, INT_MAX);
    for (int left = DESCRIPTORS_NEEDED; left && --fd > STDERR_FILENO;) {
        if (fd != options->fd) {
            syscall(SYSCALL_CLOSE_RANGE, fd, fd, CLOSE_IN_OWN_COPY);
            left--;
        }
    }
}
