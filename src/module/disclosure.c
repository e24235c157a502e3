#include "module/disclosure.h"

#include <clew/symbolize.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

#define ROOT ((uid_t)0)
#define STRANGER ((uid_t)-1) /* for a module that came from memory: one who owns nothing */

static uid_t owner_of(const struct module_file *file)
{
    return file->mapping.inode ? file->mapping.owner : STRANGER;
}

static bool could_read(uid_t user, int fd, struct arena *scratch)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return false;
    if (user == ROOT || status.st_uid == user)
        return true;
    /* Where the open file is, and not where some link led a moment ago. */
    const char *path = file_read_link(AT_FDCWD, descriptor_link(fd).path, scratch);
    if (!path || path[0] != '/' || !(status.st_mode & S_IROTH))
        return false;
    while (path[1]) {
        path = path_folder(path, scratch);
        if (!path || stat(path, &status) != 0 ||
            (status.st_uid != user && !(status.st_mode & S_IXOTH)))
            return false;
    }
    return true;
}

bool may_disclose(const struct module_file *author, const struct module_file *named,
                  struct arena *scratch)
{
    if (geteuid() != ROOT)
        return true;
    int fd = file_open(named->root, named->path, NULL);
    if (fd < 0)
        return false;
    struct stat status;
    bool may = fstat(fd, &status) == 0 && status.st_ino == named->mapping.inode &&
               status.st_dev == named->mapping.device && could_read(owner_of(author), fd, scratch);
    close(fd);
    return may;
}

bool refuse_to_disclose(clew_error *error)
{
    return fail_with(error,
                     (clew_error){.status = CLEW_ERROR_DENIED,
                                  .what = "named by a file whose owner could not read it",
                                  .remedy = "if you trust that file, take it over with chown"});
}

/* Any of the module's files may have given the path. A member of an archive counts as that. */
static bool all_owners_could_read(struct clew_module *module, int fd, struct arena *scratch)
{
    lock_acquire(&module->lock);
    const struct module_file *file = module->files;
    lock_release(&module->lock);
    for (uid_t checked = ROOT; file; file = file->next) {
        bool is_member = file != module->program && !file->mapping.inode;
        if (is_member || owner_of(file) == checked)
            continue;
        checked = owner_of(file);
        if (!could_read(checked, fd, scratch))
            return false;
    }
    return true;
}

int clew_module_open_source(clew_module *module, const char *path, clew_error *error)
{
    struct arena scratch = {0};
    clew_error cause;
    int fd = file_open(NULL, path, &cause);
    if (fd >= 0 && geteuid() == ROOT && !all_owners_could_read(module, fd, &scratch)) {
        close(fd);
        fd = -1;
        refuse_to_disclose(&cause);
    }
    arena_release(&scratch);
    cause.path = path;
    if (fd < 0)
        fail_with(error, cause);
    return fd;
}
