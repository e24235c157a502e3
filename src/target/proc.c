#include "target/proc.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "arch/host.h"
#include "base/file.h"
#include "base/number.h"
#include "base/writer.h"

#define DELETED_MARK " (deleted)"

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

bool proc_list_threads(int pid, struct vector *tids)
{
    int folder = open(proc_path(pid, 0, "task").text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    _Alignas(struct directory_entry) char buffer[8 * KIB];
    for (long size; (size = syscall(SYS_getdents64, folder, buffer, sizeof buffer)) > 0;) {
        for (const char *next = buffer; next < buffer + size;) {
            const struct directory_entry *entry = (const void *)next;
            const char *name = entry->name;
            int tid = (int)parse_number(&name, 10);
            if (tid)
                VECTOR_PUSH(tids, tid);
            next += entry->size;
        }
    }
    close(folder);
    return true;
}

uint64_t proc_status_number(const char *status, const char *key, unsigned base)
{
    const char *text = status ? strstr(status, key) : NULL;
    if (!text)
        return 0;
    text += strlen(key);
    return parse_number(&text, base);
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

static void skip_field(const char **text)
{
    *text += strspn(*text, " ");
    *text += strcspn(*text, " ");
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
    size_t size = strlen(path);
    if (size > strlen(DELETED_MARK) &&
        strcmp(path + size - strlen(DELETED_MARK), DELETED_MARK) == 0)
        path[size - strlen(DELETED_MARK)] = '\0';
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
