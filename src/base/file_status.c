#include "base/file_status.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's FS_IOC_GETVERSION and struct statx, which not every libc declares. */
#define GET_GENERATION _IOR('v', 1, long)

enum {
    HAS_WRITTEN = 0x40,
    HAS_CHANGED = 0x80,
    HAS_INODE = 0x100,
    HAS_BORN = 0x800,
};

struct kernel_time {
    int64_t seconds;
    uint32_t nanoseconds;
    uint32_t unused;
};

struct kernel_status {
    uint32_t known;
    uint32_t kind_and_rights[7];
    uint64_t inode;
    uint64_t sizes[3];
    struct kernel_time read, born, changed, written;
    uint32_t special_device[2];
    uint32_t major, minor;
    uint64_t rest[14];
};

static uint64_t time_of(struct kernel_time time)
{
    return nanoseconds_of(time.seconds, time.nanoseconds);
}

struct file_status file_status_at(int fd, const char *path)
{
    struct kernel_status status = {0};
    if (syscall(SYS_statx, fd, path, *path ? 0 : AT_EMPTY_PATH,
                HAS_WRITTEN | HAS_CHANGED | HAS_INODE | HAS_BORN, &status) != 0)
        return (struct file_status){0};
    return (struct file_status){.device = (uint64_t)status.major << 32 | status.minor,
                                .inode = status.inode,
                                .born = status.known & HAS_BORN ? time_of(status.born) : 0,
                                .written = time_of(status.written),
                                .changed = time_of(status.changed)};
}

bool file_may_have_generation(const char *path, uint64_t generation)
{
    int fd = generation ? file_open(NULL, path, NULL) : -1;
    if (fd < 0)
        return true;
    long actual = 0;
    bool may_have = syscall(SYS_ioctl, fd, GET_GENERATION, &actual) != 0 ||
                    (uint32_t)actual == (uint32_t)generation;
    close(fd);
    return may_have;
}
