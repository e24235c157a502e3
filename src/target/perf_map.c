#include "target/perf_map.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "base/writer.h"
#include "target/proc.h"

#define LARGEST_MAP (1024 * MIB)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Read, not mapped: its runtime is still writing it. */
static const char *read_text(const char *root, uint64_t pid, uint64_t user, struct arena *arena)
{
    char path[64];
    struct writer writer = writer_to_string(path, sizeof path);
    write_string(&writer, "/tmp/perf-");
    write_decimal(&writer, pid);
    write_string(&writer, ".map");
    int fd = file_open(root, writer_string(&writer), NULL);
    if (fd < 0)
        return "";
    struct stat status;
    char *text = NULL;
    if (fstat(fd, &status) == 0 && (status.st_uid == user || status.st_uid == 0) &&
        (size_t)status.st_size <= LARGEST_MAP &&
        (text = arena_alloc(arena, (size_t)status.st_size + 1)))
        text[file_read_at(fd, text, (size_t)status.st_size, 0)] = '\0';
    close(fd);
    return text ? text : "";
}

struct perf_map *perf_map_read(const char *root, uint64_t pid, uint64_t user, struct arena *arena)
{
    const char *text = read_text(root, pid, user, arena);
    text += string_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    struct arena scratch = {0};
    struct vector ranges = vector_in(&scratch);
    struct vector names = vector_in(arena);
    /* A last line with no newline is still being written. */
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        uint64_t start = parse_number(&text, 16);
        uint64_t size = parse_number(&text, 16);
        size_t gap = strspn(text, " \t");
        if (!gap)
            continue;
        text += gap;
        struct span name = {(const uint8_t *)text, (size_t)(end - text) - (end[-1] == '\r')};
        if (VECTOR_PUSH(&names, name))
            range_map_add(&ranges, (struct range){start, start + size}, names.count - 1);
    }
    struct workspace work = {.keep = *arena};
    struct perf_map map = {range_map_build(&ranges, LAST_ADDED_WINS, &work), names.items};
    *arena = work.keep;
    arena_release(&work.scratch);
    arena_release(&scratch);
    return arena_copy(arena, &map, sizeof map);
}

struct perf_map *perf_map_of_process(const char *root, const char *status, struct arena *arena)
{
    /* It goes by the id that it has in its own namespace: the last that is listed. */
    uint64_t pid = proc_status_number(status, "\nTgid:", 10);
    const char *ids = strstr(status, "\nNStgid:");
    for (ids = ids ? ids + strlen("\nNStgid:") : ""; *ids == '\t';)
        pid = parse_number(&ids, 10);
    /* "Uid: real effective ...", and files belong to the second. */
    const char *users = strstr(status, "\nUid:");
    users = users ? users + strlen("\nUid:") : "";
    parse_number(&users, 10);
    return perf_map_read(root, pid, parse_number(&users, 10), arena);
}

struct jit_function perf_map_find(const struct perf_map *map, uint64_t address)
{
    /* Memory is used again and nothing is ever struck out, so the latest line counts. */
    const struct range_entry *latest = map ? range_map_find(&map->code, address) : NULL;
    for (const struct range_entry *next = latest; next;
         next = range_map_next(&map->code, next, address))
        latest = next->value > latest->value ? next : latest;
    return latest ? (struct jit_function){map->names[latest->value], latest->start}
                  : (struct jit_function){0};
}
