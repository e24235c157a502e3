#include "base/file.h"

#include <errno.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "base/path.h"

/* O_NONBLOCK keeps a FIFO from holding us until its other end is opened. */
#define READ_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

/* From <linux/openat2.h>, which musl's toolchains do not have. */
#define SYSCALL_OPENAT2 437
#define RESOLVE_INSIDE_ROOT 0x10

#define MOST_LINKS 40 /* as the kernel allows */

static void close_quietly(int fd)
{
    int saved_errno = errno;
    close(fd);
    errno = saved_errno;
}

/* Takes the next name off `*rest`, and adds it to `done` unless it is "." or "..". */
static bool take_name(const char **rest, char done[PATH_MAX])
{
    const char *name = *rest + strspn(*rest, "/");
    size_t size = strcspn(name, "/");
    size_t used = strlen(done);
    *rest = name + size;
    if (size == 2 && string_starts_with(name, "..")) {
        char *slash = strrchr(done, '/');
        *(slash ? slash : done + used) = '\0';
    } else if (size > 1 || (size && name[0] != '.')) {
        if (used + 1 + size >= PATH_MAX)
            return false;
        done[used] = '/';
        *(char *)mempcpy(done + used + 1, name, size) = '\0';
    }
    return true;
}

/* What openat2 does, for Linux before 5.6 and for sandboxes that refuse the call. */
static NEVER_INLINE int open_inside(int folder, const char *path)
{
    char done[PATH_MAX] = ".";
    char pending[PATH_MAX];
    char target[PATH_MAX];
    for (int links = 0; *path;) {
        if (!take_name(&path, done)) {
            errno = ENAMETOOLONG;
            return -1;
        }
        ssize_t size = readlinkat(folder, done, target, sizeof target);
        if (size <= 0)
            continue;
        size_t rest = strlen(path) + 1;
        if (++links > MOST_LINKS || (size_t)size + rest > sizeof pending) {
            errno = ELOOP;
            return -1;
        }
        memmove(pending + size, path, rest);
        path = memcpy(pending, target, (size_t)size);
        *(target[0] == '/' ? done + 1 : strrchr(done, '/')) = '\0';
    }
    return openat(folder, done, READ_FLAGS | O_NOFOLLOW);
}

static int open_under(const char *root, const char *path)
{
    if (!root)
        return open(path, READ_FLAGS);
    int folder = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return -1;
    struct {
        uint64_t flags, mode, resolve;
    } how = {READ_FLAGS, 0, RESOLVE_INSIDE_ROOT};
    int fd = (int)syscall(SYSCALL_OPENAT2, folder, path, &how, sizeof how);
    if (fd < 0 && (errno == ENOSYS || errno == EPERM || errno == EAGAIN))
        fd = open_inside(folder, path);
    close_quietly(folder);
    return fd;
}

static int open_regular(const char *root, const char *path, struct stat *status, clew_error *error)
{
    int fd = open_under(root, path);
    if (fd < 0) {
        fail_errno(error, "cannot open");
    } else if (fstat(fd, status) != 0 || !S_ISREG(status->st_mode)) {
        fail(error, CLEW_ERROR_FORMAT, "not a regular file");
        close(fd);
        fd = -1;
    }
    return fd;
}

int file_open(const char *root, const char *path, clew_error *error)
{
    struct stat status;
    return open_regular(root, path, &status, error);
}

size_t file_read_at(int fd, void *buffer, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(fd, (uint8_t *)buffer + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            break;
    }
    return done;
}

static bool load(struct span *bytes, int fd, size_t size, enum file_access access,
                 clew_error *error)
{
    if (size == 0)
        return true;
    void *data = access == FILE_MAP
                     ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0)
                     : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return errno == ENOMEM ? fail_no_memory(error) : fail_errno(error, "cannot map");
    if (access == FILE_COPY && file_read_at(fd, data, size, 0) != size) {
        munmap(data, size);
        return fail(error, CLEW_ERROR_CORRUPT, "the file shrank while it was being read");
    }
    *bytes = (struct span){data, size};
    return true;
}

bool file_map(struct mapped_file *file, const char *root, const char *path, enum file_access access,
              clew_error *error)
{
    struct stat status;
    int fd = open_regular(root, path, &status, error);
    if (fd < 0)
        return false;
    *file = (struct mapped_file){
        .device = status.st_dev, .inode = status.st_ino, .owner = status.st_uid};
    bool loaded = load(&file->bytes, fd, (size_t)status.st_size, access, error);
    close(fd);
    return loaded;
}

void file_unmap(struct mapped_file *file)
{
    if (file->bytes.size)
        munmap((void *)file->bytes.data, file->bytes.size);
    *file = (struct mapped_file){0};
}

static char *read_to_end(int fd, struct arena *arena)
{
    size_t capacity = 4 * KIB;
    size_t size = 0;
    for (char *text = arena_alloc(arena, capacity); text;) {
        ssize_t got = read(fd, text + size, capacity - size - 2);
        if (got == 0) {
            text[size] = text[size + 1] = '\0';
            return arena_resize(arena, text, capacity, size + 2);
        }
        if (got < 0 && errno != EINTR)
            return NULL;
        size += got > 0 ? (size_t)got : 0;
        if (size > capacity / 2) {
            text = arena_resize(arena, text, capacity, 2 * capacity);
            capacity *= 2;
        }
    }
    errno = ENOMEM;
    return NULL;
}

char *file_read_text(int folder, const char *path, struct arena *arena)
{
    int fd = openat(folder, path, READ_FLAGS);
    if (fd < 0)
        return NULL;
    char *text = read_to_end(fd, arena);
    close_quietly(fd);
    return text;
}

char *file_read_link(int folder, const char *path, struct arena *arena)
{
    char *target = arena_alloc(arena, PATH_MAX);
    ssize_t size = target ? readlinkat(folder, path, target, PATH_MAX - 1) : -1;
    if (size < 0)
        return NULL;
    target[size] = '\0';
    return target;
}

/* realpath(3) may allocate. */
const char *file_real_path(const char *path, struct arena *arena)
{
    int fd = open(path, O_PATH | O_CLOEXEC);
    if (fd < 0)
        return path;
    const char *real = file_read_link(AT_FDCWD, descriptor_link(fd).path, arena);
    close(fd);
    return real ? real : path;
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
