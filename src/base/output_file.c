#include "base/output_file.h"

#include <errno.h>
#include <stdio.h> /* rename */
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/path.h"

#define BUFFER_SIZE (256 * KIB)
#define WRITE_FLAGS (O_WRONLY | O_CLOEXEC | O_NOCTTY)

/* Other threads, and dead processes that had our id, may hold some names. */
#define MOST_NAMES_TRIED 1000

struct output {
    void (*produce)(void *context, struct writer *writer);
    void *context;
    char *buffer;
};

static bool write_and_close(const struct output *output, int fd, clew_error *error)
{
    struct writer writer = writer_to_sink(output->buffer, BUFFER_SIZE, descriptor_sink, &fd);
    output->produce(output->context, &writer);
    /* Some file systems tell of a full disk only now. EINVAL is from what has no disk. */
    if (!writer_flush(&writer) || (fsync(fd) != 0 && errno != EINVAL)) {
        fail_errno(error, "cannot write");
        close(fd);
        return false;
    }
    return close(fd) == 0 || fail_errno(error, "cannot write");
}

static const char *temporary_path(const char *folder, unsigned attempt, struct arena *arena)
{
    char name[64];
    struct writer writer = writer_to_string(name, sizeof name);
    write_string(&writer, ".clew-");
    write_signed(&writer, getpid());
    write_char(&writer, '-');
    write_decimal(&writer, attempt);
    return folder ? PATH_JOIN(arena, folder, writer_string(&writer)) : NULL;
}

static bool write_and_rename(const struct output *output, const char *path, struct arena *scratch,
                             clew_error *error)
{
    const char *folder = path_folder(path, scratch);
    const char *temporary = NULL;
    int fd = -1;
    for (unsigned attempt = 0; fd < 0; attempt++) {
        temporary = temporary_path(folder, attempt, scratch);
        if (!temporary)
            return fail_no_memory(error);
        fd = open(temporary, WRITE_FLAGS | O_CREAT | O_EXCL, 0666);
        if (fd < 0 && (errno != EEXIST || attempt == MOST_NAMES_TRIED))
            return fail_errno(error, "cannot create");
    }
    if (write_and_close(output, fd, error) &&
        (rename(temporary, path) == 0 || fail_errno(error, "cannot replace")))
        return true;
    unlink(temporary);
    return false;
}

bool file_replace(const char *path, void (*produce)(void *context, struct writer *writer),
                  void *context, struct arena *scratch, clew_error *error)
{
    struct output output = {produce, context, arena_alloc(scratch, BUFFER_SIZE)};
    if (!output.buffer)
        return fail_no_memory(error);
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        return write_and_rename(&output, file_real_path(path, scratch), scratch, error);
    int fd = open(path, WRITE_FLAGS);
    return fd < 0 ? fail_errno(error, "cannot open") : write_and_close(&output, fd, error);
}
