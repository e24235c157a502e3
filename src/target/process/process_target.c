#include "target/process/process_target.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <unistd.h>

#include "arch/host.h"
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

struct auxiliary_vector {
    uint8_t word_size;
    uint64_t entry;
    uint64_t loader;
};

static struct auxiliary_vector read_auxiliary_vector(int pid, int tid)
{
    uint8_t bytes[KIB];
    int fd = open(proc_path(pid, tid, "auxv").text, O_RDONLY | O_CLOEXEC);
    struct span all = {bytes, fd >= 0 ? file_read_at(fd, bytes, sizeof bytes, 0) : 0};
    if (fd >= 0)
        close(fd);
    /* A type is a small number. Of a 32-bit process, eight bytes hold its value too. */
    struct cursor cursor = cursor_over(all, HOST_IS_BIG_ENDIAN);
    struct auxiliary_vector found = {.word_size = cursor_u64(&cursor) > UINT32_MAX ? 4 : 8};
    for (cursor = cursor_over(all, HOST_IS_BIG_ENDIAN); !cursor_at_end(&cursor);) {
        uint64_t type = cursor_uint(&cursor, found.word_size);
        uint64_t value = cursor_uint(&cursor, found.word_size);
        found.entry = type == AT_ENTRY ? value : found.entry;
        found.loader = type == AT_BASE ? value : found.loader;
    }
    return found;
}

struct clew_target *process_target_new(int pid, int tid, const struct target_kind *kind,
                                       void *owner, const clew_options *options, clew_error *error)
{
    struct auxiliary_vector auxiliary = read_auxiliary_vector(pid, tid);
    const struct arch *arch = auxiliary.word_size == HOST_ARCH->address_size ? HOST_ARCH
                              : HOST_IS_X86_64                               ? &arch_i386
                                                                             : NULL;
    if (!arch) {
        fail(error, CLEW_ERROR_UNSUPPORTED, "32-bit Arm processes cannot be unwound");
        return NULL;
    }
    struct clew_space *space = process_space_new(pid, tid, arch, options, error);
    struct clew_target *target = space ? target_new(space, kind, owner, error) : NULL;
    if (!target)
        return NULL;
    target->pid = pid;
    target->program = file_read_link(AT_FDCWD, proc_path(pid, tid, "exe").text, &target->lasting);
    target->entry = space->unwinding.entry = auxiliary.entry;
    target->loader = space->unwinding.loader = auxiliary.loader;
    const char *status = proc_read(pid, tid, "status", &target->arena);
    target->user = status ? (unsigned)proc_status_number(status, "\nUid:", 10) : UINT32_MAX;
    return target;
}
