#include "target/process/traceable.h"

#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "arch/host.h"
#include "base/file.h"
#include "object/elf.h"
#include "target/proc.h"

bool program_gains_privileges(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    const mode_t set_gid = S_ISGID | S_IXGRP;
    return ((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
           ((status.st_mode & set_gid) == set_gid && status.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool names_sanitizer(struct span text)
{
    static const char *const names[] = {
        "__asan_init", "__lsan_init", "__hwasan_init",
        "libasan.so",  "liblsan.so",  "libclang_rt.asan",
    };
    for (size_t i = 0; text.size && i < COUNT_OF(names); i++) {
        /* A program that only mentions a name, as this one does, has it in another section. */
        if (memmem(text.data, text.size, names[i], strlen(names[i])))
            return true;
    }
    return false;
}

static bool section_names_sanitizer(const struct object *object, const char *name)
{
    const struct object_section *section = object_find_section(object, name);
    return section && names_sanitizer(section->bytes);
}

static bool file_has_sanitizer(const char *path, struct arena *arena)
{
    struct mapped_file file;
    struct object object;
    if (!file_map(&file, NULL, path, FILE_MAP, NULL))
        return false;
    /* A runtime that is linked in starts from .preinit_array, which few other programs have. */
    bool has = elf_format.open(&object, file.bytes, arena, NULL) &&
               (section_names_sanitizer(&object, ".dynstr") ||
                (object_find_section(&object, ".preinit_array") &&
                 section_names_sanitizer(&object, ".strtab")));
    file_unmap(&file);
    return has;
}

bool process_has_leak_sanitizer(int pid)
{
    struct arena arena = {0};
    bool has = file_has_sanitizer(proc_path(pid, 0, "exe").text, &arena);
    const char *variable = proc_read(pid, 0, "environ", &arena);
    for (; variable && *variable; variable += strlen(variable) + 1) {
        if (string_starts_with(variable, "LD_PRELOAD="))
            has |= names_sanitizer(span_of_string(variable));
    }
    arena_release(&arena);
    return has;
}

static uint64_t peek(int pid, uint64_t address)
{
    return (uint64_t)ptrace(PTRACE_PEEKDATA, pid, address, NULL);
}

static bool poke(int pid, uint64_t address, struct span bytes)
{
    for (size_t done = 0; done < bytes.size; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, bytes.data + done, min_u64(sizeof word, bytes.size - done));
        if (ptrace(PTRACE_POKEDATA, pid, address + done, word) != 0)
            return false;
    }
    return true;
}

/* Not the path that was asked for, which may be a script's or a closed descriptor's. */
static struct span path_of_program(int pid, struct arena *arena)
{
    const char *path = file_read_link(AT_FDCWD, proc_path(pid, 0, "exe").text, arena);
    path = path && access(path, X_OK) == 0 ? path : "/proc/self/exe";
    return (struct span){(const uint8_t *)path, strlen(path) + 1};
}

void process_repeat_exec(int pid)
{
    const struct arch *arch = HOST_ARCH;
    const struct register_layout *layout = &arch->thread_status;
    uint64_t words[2 * MOST_REGISTERS];
    struct iovec registers = {words, sizeof words};
    if (ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS, &registers) != 0 ||
        registers.iov_len < layout->word_count * sizeof *words)
        return;

    /* The new stack holds argc, argv and the environment, and the path goes under them. */
    struct arena arena = {0};
    struct span path = path_of_program(pid, &arena);
    const uint64_t word = sizeof *words;
    uint64_t sp = words[layout->words[arch->stack_pointer]];
    uint64_t path_address = sp - align_up(path.size, word);
    words[layout->words[arch->system_call_arguments[1]]] = sp + word;
    words[layout->words[arch->system_call_arguments[2]]] = sp + (peek(pid, sp) + 2) * word;
    words[layout->words[arch->system_call_arguments[3]]] = path_address;
    if (poke(pid, path_address, path) &&
        poke(pid, words[layout->pc], (struct span){host_exec_code, sizeof host_exec_code}))
        ptrace(PTRACE_SETREGSET, pid, NT_PRSTATUS, &registers);
    arena_release(&arena);
}
