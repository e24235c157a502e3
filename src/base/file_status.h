/* What a file system tells of a file beyond `stat`: when it was born, and its generation. */
#pragma once

#include "base/file.h"

/* Times are nanoseconds since 1970. What is not known is 0. */
struct file_status {
    uint64_t device; /* the major number, and then 32 bits of the minor */
    uint64_t inode;
    uint64_t born;
    uint64_t written;
    uint64_t changed; /* its contents, names or rights */
};

static inline uint64_t nanoseconds_of(int64_t seconds, uint32_t nanoseconds)
{
    return seconds > 0 ? (uint64_t)seconds * 1000000000 + nanoseconds : 0;
}

/* With an empty path, of the descriptor itself. */
struct file_status file_status_at(int fd, const char *path);

/* True also if `generation` is 0, or the file system has none to compare. */
bool file_may_have_generation(const char *path, uint64_t generation);
