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

static bool write_out(const struct output *output, int fd, clew_error *error)
{
    struct writer writer = writer_to_sink(output->buffer, BUFFER_SIZE, descriptor_sink, &fd);
    output->produce(output->context, &writer);
    /* Some file systems tell of a full disk only now. EINVAL is from what has no disk. */
    return (writer_flush(&writer) && (fsync(fd) == 0 || errno == EINVAL)) ||
           fail_errno(error, "cannot write");
}

static bool write_and_close(const struct output *output, int fd, clew_error *error)
{
    bool is_written = write_out(output, fd, error);
    return (close(fd) == 0 || !is_written || fail_errno(error, "cannot write")) && is_written;
}

static const char *temporary_path(const char *folder, unsigned attempt, struct arena *arena)
{
    char name[64];
    struct writer writer = writer_to_string(name, sizeof name);
    write_string(&writer, ".clew-");
    write_signed(&writer, getpid());
    write_char(&writer, '-');
    write_decimal(&writer, attempt);
    return PATH_JOIN(arena, folder, writer_string(&writer));
}

/* A file that has no name yet, and vanishes if we are killed. Only /proc can give it one. */
static int open_nameless(const char *folder)
{
    int fd = open(folder, WRITE_FLAGS | O_TMPFILE, 0666);
    if (fd < 0 || access(descriptor_link(fd).path, F_OK) == 0)
        return fd;
    close(fd);
    return -1;
}

/* Gives `link` a free name in the folder; or with no `link` makes a file, and sets `*fd`. */
static const char *claim_name(const char *folder, const char *link, int *fd, struct arena *scratch,
                              clew_error *error)
{
    for (unsigned attempt = 0;; attempt++) {
        const char *path = temporary_path(folder, attempt, scratch);
        if (!path) {
            fail_no_memory(error);
            return NULL;
        }
        if (link ? linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0
                 : (*fd = open(path, WRITE_FLAGS | O_CREAT | O_EXCL, 0666)) >= 0)
            return path;
        if (errno != EEXIST || attempt == MOST_NAMES_TRIED) {
            fail_errno(error, "cannot create");
            return NULL;
        }
    }
}

/* Returns the path of the whole file, or NULL and leaves none. */
static const char *write_temporary(const struct output *output, const char *folder,
                                   struct arena *scratch, clew_error *error)
{
    const char *path = NULL;
    int fd = open_nameless(folder);
    if (fd >= 0) {
        if (write_out(output, fd, error))
            path = claim_name(folder, descriptor_link(fd).path, NULL, scratch, error);
        close(fd);
        return path;
    }
    path = claim_name(folder, NULL, &fd, scratch, error);
    if (!path || write_and_close(output, fd, error))
        return path;
    unlink(path);
    return NULL;
}

static bool write_and_rename(const struct output *output, const char *path, struct arena *scratch,
                             clew_error *error)
{
    const char *folder = path_folder(path, scratch);
    if (!folder)
        return fail_no_memory(error);
    const char *temporary = write_temporary(output, folder, scratch, error);
    if (!temporary || rename(temporary, path) == 0)
        return temporary != NULL;
    fail_errno(error, "cannot replace");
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
