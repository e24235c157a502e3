#include "profile/tasks.h"

#define ENDED_PROCESSES_KEPT 256

static struct process *take_ended(struct tasks *tasks)
{
    while (tasks->ended_count > ENDED_PROCESSES_KEPT) {
        struct process *process = tasks->first_ended;
        tasks->first_ended = process->next_ended;
        tasks->ended_count--;
        process->is_listed = false;
        if (process->has_ended)
            return process;
    }
    return NULL;
}

static void end_process(struct tasks *tasks, struct process *process)
{
    process->has_ended = true;
    if (process->is_listed)
        return;
    process->is_listed = true;
    *(tasks->ended_count++ ? &tasks->last_ended->next_ended : &tasks->first_ended) = process;
    tasks->last_ended = process;
}

struct process *tasks_process(struct tasks *tasks, uint32_t pid)
{
    struct process *process = table_get(&tasks->processes, pid);
    if (LIKELY(process && process->pid == pid))
        return process;
    struct arena *arena = tasks->sites->arena;
    if (!(process = take_ended(tasks)) && !(process = ARENA_NEW(arena, struct process)))
        return NULL;
    *process = (struct process){.pid = pid, .thread_count = 1, .mappings = process->mappings};
    process->mappings.arena = arena;
    process->mappings.count = 0;
    return table_put(&tasks->processes, pid, process, arena) ? process : NULL;
}

static const char *numbered(char *buffer, size_t size, const char *before, uint32_t number,
                            const char *after)
{
    struct writer writer = writer_to_string(buffer, size);
    write_string(&writer, before);
    write_signed(&writer, (int32_t)number);
    write_string(&writer, after);
    return writer_string(&writer);
}

static struct site *name_thread(struct tasks *tasks, uint32_t tid, const char *name)
{
    char number[16];
    if (!*name)
        name = tid ? numbered(number, sizeof number, ":", tid, "") : "swapper";
    struct site *label = sites_label(tasks->sites, name, ORIGIN_LABEL);
    return label && table_put(&tasks->labels, tid, label, tasks->sites->arena) ? label : NULL;
}

struct site *tasks_thread_label(struct tasks *tasks, uint32_t tid)
{
    struct site *label = table_get(&tasks->labels, tid);
    return LIKELY(label) ? label : name_thread(tasks, tid, "");
}

static void follow_comm(struct tasks *tasks, const struct record *record)
{
    struct cursor body = record->body;
    uint32_t pid = cursor_u32(&body);
    uint32_t tid = cursor_u32(&body);
    const char *name = cursor_string(&body);
    if (body.failed)
        return;
    name_thread(tasks, tid, name);
    struct process *process = record->misc & MISC_COMM_IS_EXEC ? tasks_process(tasks, pid) : NULL;
    if (process) {
        process->mappings.count = 0;
        process->thread_count = 1;
        process->has_ended = false;
    }
}

static void inherit_mappings(struct tasks *tasks, struct process *child, uint32_t parent_pid)
{
    const struct process *parent = table_get(&tasks->processes, parent_pid);
    if (parent && parent->pid == parent_pid)
        vector_append(&child->mappings, parent->mappings.items, parent->mappings.count,
                      sizeof(struct sampled_mapping));
}

static void follow_fork_or_exit(struct tasks *tasks, const struct record *record)
{
    struct cursor body = record->body;
    uint32_t pid = cursor_u32(&body);
    uint32_t parent_pid = cursor_u32(&body);
    uint32_t tid = cursor_u32(&body);
    uint32_t parent_tid = cursor_u32(&body);
    struct process *process = body.failed ? NULL : tasks_process(tasks, pid);
    if (!process)
        return;
    if (record->type == RECORD_EXIT) {
        if (process->thread_count && --process->thread_count == 0)
            end_process(tasks, process);
        return;
    }
    struct site *label = table_get(&tasks->labels, parent_tid);
    if (label)
        table_put(&tasks->labels, tid, label, tasks->sites->arena);
    process->has_ended = false;
    process->thread_count = tid == pid ? 1 : process->thread_count + 1;
    if (tid != pid || pid == parent_pid || record->misc & MISC_FORK_IS_MADE_UP)
        return;
    process->mappings.count = 0;
    inherit_mappings(tasks, process, parent_pid);
}

struct mmap_record {
    uint32_t pid;
    struct sampled_mapping mapping;
    bool is_code;
    uint64_t time;
    uint64_t device;
    struct sampled_file identity;
    char build_id[2 * BUILD_ID_SIZE + 1];
};

static void take_identity(struct cursor *body, uint16_t misc, struct mmap_record *mapped)
{
    if (!(misc & MISC_MMAP_HAS_BUILD_ID)) {
        mapped->device = (uint64_t)cursor_u32(body) << 32;
        mapped->device |= cursor_u32(body);
        mapped->identity.inode = cursor_u64(body);
        mapped->identity.generation = cursor_u64(body);
        return;
    }
    uint8_t size = cursor_u8(body);
    cursor_skip(body, 3);
    struct writer writer = writer_to_string(mapped->build_id, sizeof mapped->build_id);
    write_hex_bytes(&writer, span_slice(cursor_bytes(body, BUILD_ID_SIZE), 0, size));
    mapped->identity.build_id = writer.used ? writer_string(&writer) : NULL;
}

static bool decode_mmap(const struct record *record, uint64_t time, struct mmap_record *mapped)
{
    struct cursor body = record->body;
    *mapped = (struct mmap_record){.pid = cursor_u32(&body), .time = time};
    cursor_u32(&body); /* the thread */
    uint64_t start = cursor_u64(&body);
    uint64_t size = cursor_u64(&body);
    mapped->mapping.range = (struct range){start, start + min_u64(size, UINT64_MAX - start)};
    mapped->mapping.file_offset = cursor_u64(&body);
    mapped->is_code = !(record->misc & MISC_MMAP_IS_DATA);
    if (record->type == RECORD_MMAP2) {
        take_identity(&body, record->misc, mapped);
        cursor_u64(&body); /* its protection and flags */
    }
    mapped->identity.path = cursor_string(&body);
    return !body.failed;
}

static bool is_made_at_run_time(const char *path)
{
    static const char *const prefixes[] = {
        "//anon", "/anon_hugepage", "/dev/zero", "/memfd:", "/SYSV", "[anon", "[heap]", "[stack"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (string_starts_with(path, prefixes[i]))
            return true;
    }
    return false;
}

static struct code_file *file_of_program(struct tasks *tasks, const struct mmap_record *mapped,
                                         struct sampled_file identity)
{
    struct code_file *file = sites_file(tasks->sites, tasks->files, &identity, ORIGIN_PROGRAM);
    if (!file)
        return NULL;
    struct replacement *replacement = &file->replacement;
    if (!replacement->was_sought)
        *replacement = replacement_of(tasks->recording, tasks->files, &identity, mapped->device);
    bool is_gone = replacement_came_after(replacement, tasks->recording, mapped->time);
    if (!is_gone && !replacement->build_id)
        return file;
    identity =
        is_gone ? (struct sampled_file){.path = identity.path, .state = SAMPLED_FILE_REBUILT}
                : (struct sampled_file){.path = identity.path, .build_id = replacement->build_id};
    if ((file = sites_file(tasks->sites, tasks->files, &identity, ORIGIN_PROGRAM)))
        file->is_gone = is_gone;
    return file;
}

static struct code_file *file_of_process(struct tasks *tasks, const struct mmap_record *mapped)
{
    struct sampled_file identity = mapped->identity;
    /* A memfd holds a JIT's code or a whole program. Only the second has a build id. */
    if (!identity.build_id && is_made_at_run_time(identity.path)) {
        char path[64];
        identity = (struct sampled_file){
            .path = numbered(path, sizeof path, "/tmp/perf-", mapped->pid, ".map")};
        struct code_file *file = sites_file(tasks->sites, tasks->files, &identity, ORIGIN_JIT);
        if (file)
            file->pid = mapped->pid;
        return file;
    }
    /* Only a 32-bit process has it so low, and that has one of its own. */
    if (strcmp(identity.path, "[vdso]") == 0 && mapped->mapping.range.start <= UINT32_MAX)
        identity.path = "[vdso32]";
    return file_of_program(tasks, mapped, identity);
}

/* The kernel's own mapping is named for a symbol, whose address is in the place of the offset. */
static struct code_file *file_of_kernel(struct tasks *tasks, const struct mmap_record *mapped)
{
    struct sampled_file identity = {.path = mapped->identity.path};
    if (string_starts_with(identity.path, KERNEL_NAME)) {
        struct kernel *kernel = tasks->kernel;
        kernel->anchor = arena_strdup(tasks->sites->arena, identity.path + strlen(KERNEL_NAME));
        kernel->anchor_address = mapped->mapping.file_offset;
        kernel->code = mapped->mapping.range;
        if (mapped->identity.build_id)
            kernel->build_id = arena_strdup(tasks->sites->arena, mapped->identity.build_id);
        identity.path = KERNEL_NAME;
    }
    return sites_file(tasks->sites, tasks->files, &identity, ORIGIN_KERNEL);
}

static void follow_mmap(struct tasks *tasks, const struct record *record, uint64_t time)
{
    struct mmap_record mapped;
    if (!decode_mmap(record, time, &mapped) || record_mode(record) == MODE_OTHER)
        return;
    bool is_kernel = record_mode(record) == MODE_KERNEL;
    struct process *process = is_kernel ? NULL : tasks_process(tasks, mapped.pid);
    struct code_file *file = is_kernel        ? file_of_kernel(tasks, &mapped)
                             : mapped.is_code ? file_of_process(tasks, &mapped)
                                              : NULL;
    mapped.mapping.file = file ? &file->sampled : NULL;
    if (is_kernel || process)
        mappings_add(is_kernel ? &tasks->kernel_mappings : &process->mappings, mapped.mapping);
}

/* Code that the kernel made, such as a BPF program. It may be gone from its listing by now. */
static void follow_kernel_symbol(struct tasks *tasks, const struct record *record)
{
    struct cursor body = record->body;
    uint64_t start = cursor_u64(&body);
    struct sampled_mapping mapping = {.range = {start, start + cursor_u32(&body)}};
    cursor_u16(&body); /* its kind */
    bool is_removed = cursor_u16(&body) & 1;
    struct sampled_file identity = {.path = cursor_string(&body), .inode = start};
    if (body.failed)
        return;
    struct code_file *file =
        is_removed ? NULL : sites_file(tasks->sites, tasks->files, &identity, ORIGIN_KERNEL);
    if (file) {
        file->lone_name = file->sampled.path;
        file->lone_start = start;
        mapping.file = &file->sampled;
    }
    mappings_add(&tasks->kernel_mappings, mapping);
}

void tasks_follow(struct tasks *tasks, const struct record *record, uint64_t time)
{
    switch (record->type) {
    case RECORD_MMAP:
    case RECORD_MMAP2:
        follow_mmap(tasks, record, time);
        break;
    case RECORD_COMM:
        follow_comm(tasks, record);
        break;
    case RECORD_FORK:
    case RECORD_EXIT:
        follow_fork_or_exit(tasks, record);
        break;
    case RECORD_KSYMBOL:
        follow_kernel_symbol(tasks, record);
        break;
    default:
        break;
    }
}
