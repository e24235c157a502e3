/*
 * Preloaded: cuts the file $SHRINK_FILE to $SHRINK_TO bytes just after the program's $SHRINK_AT-th
 * call on it. Only the first process is affected.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

__attribute__((constructor)) static void spare_children(void)
{
    unsetenv("LD_PRELOAD");
}

static void count_call(int fd)
{
    static atomic_int calls;
    const char *path = getenv("SHRINK_FILE");
    const char *call = getenv("SHRINK_AT");
    const char *size = getenv("SHRINK_TO");
    if (!path || !call || !size)
        abort();
    struct stat used;
    struct stat wanted;
    if (fd < 0 || fstatat(fd, "", &used, AT_EMPTY_PATH) != 0 || stat(path, &wanted) != 0 ||
        used.st_ino != wanted.st_ino || used.st_dev != wanted.st_dev)
        return;
    if (++calls == strtol(call, NULL, 10))
        truncate(path, strtol(size, NULL, 10));
}

int fstat64(int fd, struct stat64 *status)
{
    int result = NEXT(fstat64)(fd, status);
    count_call(fd);
    return result;
}

ssize_t read(int fd, void *buffer, size_t size)
{
    ssize_t result = NEXT(read)(fd, buffer, size);
    count_call(fd);
    return result;
}

ssize_t pread64(int fd, void *buffer, size_t size, off64_t offset)
{
    ssize_t result = NEXT(pread64)(fd, buffer, size, offset);
    count_call(fd);
    return result;
}

void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
    void *result = NEXT(mmap64)(address, size, protection, flags, fd, offset);
    count_call(fd);
    return result;
}
