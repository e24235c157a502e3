#include "target/proc.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "arch/host.h"
#include "base/file.h"
#include "base/number.h"
#include "base/writer.h"
#include "target/deleted_mark.h"
#include "target/signals.h"

#define FIELDS_BEFORE_FLAGS 7 /* in stat, from the end of the name */

struct proc_path proc_path(int pid, int tid, const char *name)
{
    struct proc_path path;
    struct writer writer = writer_to_string(path.text, sizeof path.text);
    write_string(&writer, "/proc/");
    write_signed(&writer, pid);
    if (tid) {
        write_string(&writer, "/task/");
        write_signed(&writer, tid);
    }
    write_char(&writer, '/');
    write_string(&writer, name);
    writer_string(&writer);
    return path;
}

char *proc_read(int pid, int tid, const char *name, struct arena *arena)
{
    return file_read_text(AT_FDCWD, proc_path(pid, tid, name).text, arena);
}

/* What getdents64 returns; opendir would allocate. */
struct directory_entry {
    uint64_t inode;
    int64_t next;
    uint16_t size;
    uint8_t type;
    char name[];
};

/* Adds the names that are numbers to a vector of int. */
static bool list_numbers(const char *path, struct vector *numbers)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    _Alignas(struct directory_entry) char buffer[8 * KIB];
    for (long size; (size = syscall(SYS_getdents64, folder, buffer, sizeof buffer)) > 0;) {
        for (const char *next = buffer; next < buffer + size;) {
            const struct directory_entry *entry = (const void *)next;
            const char *name = entry->name;
            int number = (int)parse_number(&name, 10);
            if (name != entry->name)
                VECTOR_PUSH(numbers, number);
            next += entry->size;
        }
    }
    close(folder);
    return true;
}

bool proc_list_threads(int pid, struct vector *tids)
{
    return list_numbers(proc_path(pid, 0, "task").text, tids);
}

void proc_close_inherited(int kept)
{
    struct arena arena = {0};
    struct vector listed = vector_in(&arena);
    list_numbers("/proc/self/fd", &listed);
    const int *fds = listed.items;
    for (size_t i = 0; i < listed.count; i++) {
        if (fds[i] != kept && fcntl(fds[i], F_GETFD) == 0)
            close(fds[i]);
    }
    arena_release(&arena);
}

uint64_t proc_status_number(const char *status, const char *key, unsigned base)
{
    const char *text = status ? strstr(status, key) : NULL;
    if (!text)
        return 0;
    text += strlen(key);
    return parse_number(&text, base);
}

static bool lists_signal(const char *status, const char *key, int number)
{
    return proc_status_number(status, key, 16) >> (number - 1) & 1;
}

enum signal_action proc_signal_action(int pid, int tid, int number)
{
    struct arena arena = {0};
    const char *status = proc_read(pid, tid, "status", &arena);
    enum signal_action action = lists_signal(status, "\nSigCgt:", number)   ? SIGNAL_IS_HANDLED
                                : lists_signal(status, "\nSigIgn:", number) ? SIGNAL_DOES_NOTHING
                                : signal_stops(number)                      ? SIGNAL_SUSPENDS
                                : signal_kills(number)                      ? SIGNAL_KILLS
                                                                            : SIGNAL_DOES_NOTHING;
    arena_release(&arena);
    return action;
}

bool proc_signal_is_pending(int pid, int number)
{
    struct arena arena = {0};
    bool is_pending = lists_signal(proc_read(pid, 0, "status", &arena), "\nShdPnd:", number);
    arena_release(&arena);
    return is_pending;
}

static void skip_field(const char **text)
{
    *text += strspn(*text, " ");
    *text += strcspn(*text, " ");
}

uint64_t proc_task_flags(int pid, int tid)
{
    struct arena arena = {0};
    const char *stat = proc_read(pid, tid, "stat", &arena);
    const char *text = stat ? strrchr(stat, ')') : NULL;
    for (int i = 0; text && i < FIELDS_BEFORE_FLAGS; i++)
        skip_field(&text);
    uint64_t flags = text ? parse_number(&text, 10) : 0;
    arena_release(&arena);
    return flags;
}

bool proc_read_state(int pid, clew_thread *thread, struct arena *arena)
{
    /* "id (name) state ...", where the name may hold anything. */
    char *stat = proc_read(pid, thread->id, "stat", arena);
    char *name = stat ? strchr(stat, '(') : NULL;
    char *name_end = name ? strrchr(name, ')') : NULL;
    if (!name_end || !name_end[1])
        return false;
    *name_end = '\0';
    thread->name = name + 1;
    thread->state = name_end[2];
    return true;
}

bool proc_read_sleep(int pid, clew_thread *thread, struct frame *frame, struct arena *arena)
{
    /* "running", "-1 sp pc", or the call's number, six arguments, sp and pc. */
    const struct arch *arch = HOST_ARCH;
    const char *text = proc_read(pid, thread->id, "syscall", arena);
    thread->system_call = -1;
    if (!text || string_starts_with(text, "running"))
        return false;
    *frame = (struct frame){.pc_is_exact = true};
    if (text[0] == '-') {
        text += strcspn(text, " ");
    } else {
        thread->system_call = (long)parse_number(&text, 10);
        for (size_t i = 0; i < COUNT_OF(arch->system_call_arguments); i++)
            register_set(&frame->registers, arch->system_call_arguments[i],
                         parse_number(&text, 16));
    }
    register_set(&frame->registers, arch->stack_pointer, parse_number(&text, 16));
    frame->pc = parse_number(&text, 16);
    return frame->pc != 0;
}

/* The kernel writes a newline so, and escapes nothing else. */
static void restore_newlines(char *path)
{
    for (char *escape; (escape = strstr(path, "\\012")); path = escape) {
        *escape++ = '\n';
        memmove(escape, escape + 3, strlen(escape + 3) + 1);
    }
}

/* "start-end rwxp offset device inode path" */
static clew_mapping parse_mapping(char *line)
{
    const char *text = line;
    clew_mapping mapping = {.start = parse_number(&text, 16)};
    text += *text == '-';
    mapping.end = parse_number(&text, 16);
    mapping.is_executable = strnlen(text, 4) == 4 && text[3] == 'x';
    skip_field(&text);
    mapping.file_offset = parse_number(&text, 16);
    skip_field(&text);
    mapping.inode = parse_number(&text, 10);
    char *path = line + (text - line) + strspn(text, " ");
    restore_newlines(path);
    path[size_before_deleted_mark(path)] = '\0';
    /* Of the names in brackets, such as [heap], only this one is a file's. */
    if (path[0] == '/' || strcmp(path, "[vdso]") == 0)
        mapping.path = path;
    return mapping;
}

void proc_parse_maps(char *text, struct vector *mappings)
{
    for (char *end; (end = strchr(text, '\n')); text = end + 1) {
        *end = '\0';
        clew_mapping mapping = parse_mapping(text);
        VECTOR_PUSH(mappings, mapping);
    }
}

int proc_process_of(int id)
{
    struct arena arena = {0};
    int pid = (int)proc_status_number(proc_read(id, 0, "status", &arena), "\nTgid:", 10);
    arena_release(&arena);
    return pid ? pid : id;
}
