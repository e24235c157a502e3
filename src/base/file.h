/* Opening, mapping and reading files. Signal-safe; no descriptor outlives a call but file_open's.
 */
#pragma once

#include <clew/error.h>
#include <fcntl.h>

#include "base/arena.h"

/*
 * Opens a regular file for reading. `root` is NULL, or the folder at which another process's file
 * system starts; symbolic links then stay inside it.
 */
int file_open(const char *root, const char *path, clew_error *error);

struct mapped_file {
    struct span bytes;
    uint64_t device;
    uint64_t inode;
    uint32_t owner; /* its user id */
};

enum file_access {
    FILE_MAP,  /* costs only the pages that are read, but raises SIGBUS if the file shrinks */
    FILE_COPY, /* reads it all now */
};

bool file_map(struct mapped_file *file, const char *root, const char *path, enum file_access access,
              clew_error *error);
void file_unmap(struct mapped_file *file);

/* Everything in a file that has no size, as those in /proc, with two NULs after it; or NULL. */
char *file_read_text(int folder, const char *path, struct arena *arena);

/* Reads until `size` bytes or a failure, and returns how many it got. */
size_t file_read_at(int fd, void *buffer, size_t size, uint64_t offset);

/* Where a symbolic link points, or NULL. */
char *file_read_link(int folder, const char *path, struct arena *arena);

/* The absolute path of a file with its links resolved; `path` itself if that cannot be had. */
const char *file_real_path(const char *path, struct arena *arena);

/* Whether both paths lead to one file. */
bool file_is_same(const char *a, const char *b);
