#include "target/process/process_target.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <unistd.h>

#include "arch/register_sets.h"
#include "target/proc.h"
#include "target/process_space.h"

struct span copy_register_set(int tid, unsigned note_type, struct arena *arena)
{
    uint64_t words[LARGEST_REGISTER_SET / sizeof(uint64_t)];
    struct iovec buffer = {words, sizeof words};
    if (ptrace(PTRACE_GETREGSET, tid, (long)note_type, &buffer) != 0)
        return (struct span){0};
    const uint8_t *copy = arena_copy(arena, words, buffer.iov_len);
    return (struct span){copy, copy ? buffer.iov_len : 0};
}

uint64_t process_auxiliary_value(int pid, int tid, uint64_t type)
{
    Elf64_auxv_t entries[64];
    int fd = open(proc_path(pid, tid, "auxv").text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    size_t count = file_read_at(fd, entries, sizeof entries, 0) / sizeof *entries;
    close(fd);
    for (size_t i = 0; i < count; i++) {
        if (entries[i].a_type == type)
            return entries[i].a_un.a_val;
    }
    return 0;
}

struct clew_target *process_target_new(int pid, int tid, const struct target_kind *kind,
                                       void *owner, const clew_options *options, clew_error *error)
{
    struct clew_space *space = process_space_new(pid, tid, options, error);
    struct clew_target *target = space ? target_new(space, kind, owner, error) : NULL;
    if (!target)
        return NULL;
    target->pid = pid;
    target->program = file_read_link(AT_FDCWD, proc_path(pid, tid, "exe").text, &target->lasting);
    target->entry = process_auxiliary_value(pid, tid, AT_ENTRY);
    const char *status = proc_read(pid, tid, "status", &target->arena);
    target->user = status ? (unsigned)proc_status_number(status, "\nUid:", 10) : UINT32_MAX;
    return target;
}
