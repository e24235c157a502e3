#include "profile/recording.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file_status.h"
#include "profile/features.h"

#define PIPE_HEADER_SIZE 16
#define FILE_HEADER_SIZE 104
#define SECTION_SIZE 16

/* For the attributes, and for any one feature. */
#define LARGEST_SECTION (256 * MIB)

struct file_section {
    uint64_t offset;
    uint64_t size;
};

static struct file_section take_section(struct cursor *cursor)
{
    uint64_t offset = cursor_u64(cursor);
    return (struct file_section){offset, cursor_u64(cursor)};
}

/* Empty unless the file holds all of it. */
static struct cursor read_section(const struct recording *recording, int fd,
                                  struct file_section section, struct arena *scratch)
{
    bool is_possible = section.size <= min_u64(LARGEST_SECTION, recording->size);
    uint8_t *bytes = is_possible ? arena_alloc(scratch, section.size) : NULL;
    bool is_read = bytes && file_read_at(fd, bytes, section.size, section.offset) == section.size;
    return cursor_over((struct span){is_read ? bytes : NULL, section.size}, recording->big_endian);
}

/* A table after the data has a section for each bit that is set. */
static void read_features(struct recording *recording, int fd, uint64_t bits, uint64_t offset,
                          struct arena *scratch)
{
    for (; bits & WANTED_FEATURES; bits &= bits - 1, offset += SECTION_SIZE) {
        unsigned feature = (unsigned)__builtin_ctzll(bits);
        if (!(WANTED_FEATURES >> feature & 1))
            continue;
        struct cursor entry =
            read_section(recording, fd, (struct file_section){offset, SECTION_SIZE}, scratch);
        struct cursor contents = read_section(recording, fd, take_section(&entry), scratch);
        if (!cursor_at_end(&contents))
            features_take(recording, feature, contents);
    }
}

/* What lies between the header and the data, read in passing so that a pipe will do. */
struct preamble {
    struct span bytes;
    size_t ids_left; /* so that sections which overlap cannot make much out of little */
};

static struct cursor preamble_section(const struct recording *recording,
                                      const struct preamble *preamble, struct file_section section)
{
    return cursor_over(span_slice(preamble->bytes, section.offset - FILE_HEADER_SIZE, section.size),
                       recording->big_endian);
}

/* `perf inject` and newer versions of `perf record` may put the attributes after the data. */
static struct cursor find_section(const struct recording *recording, const struct stream *stream,
                                  const struct preamble *preamble, struct file_section section,
                                  struct arena *scratch)
{
    struct cursor cursor = preamble_section(recording, preamble, section);
    return cursor.at ? cursor : read_section(recording, stream->fd, section, scratch);
}

static bool read_attributes(struct recording *recording, struct stream *stream,
                            struct cursor *header, struct file_section *data, struct arena *scratch)
{
    uint64_t entry_size = cursor_u64(header);
    struct file_section attributes = take_section(header);
    *data = take_section(header);
    size_t size = data->offset - FILE_HEADER_SIZE;
    uint8_t *bytes = size <= LARGEST_SECTION ? arena_alloc(scratch, size) : NULL;
    if (!bytes || !stream_read(stream, bytes, size) || entry_size <= SECTION_SIZE)
        return false;
    struct preamble preamble = {{bytes, size}, max_u64(size, recording->size)};
    struct cursor entries = find_section(recording, stream, &preamble, attributes, scratch);
    while (cursor_left(&entries) >= entry_size) {
        struct cursor attribute = cursor_take(&entries, entry_size - SECTION_SIZE);
        struct file_section ids = take_section(&entries);
        if (ids.size > preamble.ids_left)
            return false;
        preamble.ids_left -= ids.size;
        events_add(&recording->events, attribute,
                   find_section(recording, stream, &preamble, ids, scratch));
    }
    return recording->events.list.count > 0;
}

static bool read_file_header(struct recording *recording, struct stream *stream,
                             struct arena *scratch)
{
    uint8_t bytes[FILE_HEADER_SIZE - PIPE_HEADER_SIZE];
    struct cursor header = cursor_over((struct span){bytes, sizeof bytes}, recording->big_endian);
    struct file_section data;
    if (!stream_read(stream, bytes, sizeof bytes) ||
        !read_attributes(recording, stream, &header, &data, scratch))
        return false;
    take_section(&header); /* no longer used */
    recording->is_unfinished = data.size == 0;
    if (recording->is_unfinished)
        return true;
    uint64_t end = data.offset + min_u64(data.size, INT64_MAX);
    stream_limit(stream, end);
    read_features(recording, stream->fd, cursor_u64(&header), end, scratch);
    return true;
}

static bool read_header(struct recording *recording, struct stream *stream, clew_error *error)
{
    uint8_t bytes[PIPE_HEADER_SIZE] = {0};
    if (!stream_read(stream, bytes, sizeof bytes) && stream->stop.status == CLEW_ERROR_SYSTEM)
        return fail_with(error, stream->stop);
    recording->big_endian = stream->big_endian = memcmp(bytes, "2ELIFREP", 8) == 0;
    if (!recording->big_endian && memcmp(bytes, "PERFILE2", 8) != 0)
        return fail(error, CLEW_ERROR_FORMAT,
                    stream->offset ? "not a recording of perf's" : "the recording is empty");
    struct cursor size = cursor_at((struct span){bytes, sizeof bytes}, 8, recording->big_endian);
    if (cursor_u64(&size) == PIPE_HEADER_SIZE)
        return true;
    struct arena scratch = {0};
    bool is_read = read_file_header(recording, stream, &scratch);
    bool had_memory = !scratch.exhausted && !recording->arena->exhausted;
    arena_release(&scratch);
    if (!had_memory)
        return fail_no_memory(error);
    return is_read || fail(error, CLEW_ERROR_CORRUPT, "its header is damaged or cut off");
}

/* Closes a descriptor that it owns, if it fails. */
static struct recording_part *add_part(struct recording *recording, int fd, bool owns_fd,
                                       clew_error *error)
{
    struct recording_part part = {.owns_fd = owns_fd};
    struct stat status;
    bool is_file = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    if (!stream_open(&part.stream, fd, is_file, recording->arena) ||
        !VECTOR_PUSH(&recording->parts, part)) {
        if (owns_fd)
            close(fd);
        fail_no_memory(error);
        return NULL;
    }
    if (is_file)
        recording->size += (uint64_t)status.st_size;
    if (is_file && recording->parts.count == 1) {
        recording->written = status.st_mtim;
        recording->born = file_status_at(fd, "").born;
    }
    return (struct recording_part *)recording->parts.items + recording->parts.count - 1;
}

static bool add_first_part(struct recording *recording, int fd, bool owns_fd, clew_error *error)
{
    struct recording_part *part = add_part(recording, fd, owns_fd, error);
    return part && read_header(recording, &part->stream, error);
}

/* `data` has the header, and data.0 and so on bare records. */
static bool open_folder(struct recording *recording, int folder, clew_error *error)
{
    int fd = openat(folder, "data", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail(error, CLEW_ERROR_FORMAT, "a folder, and not one that perf made");
    if (!add_first_part(recording, fd, true, error))
        return false;
    for (unsigned number = 0;; number++) {
        char name[32];
        struct writer writer = writer_to_string(name, sizeof name);
        write_string(&writer, "data.");
        write_decimal(&writer, number);
        if ((fd = openat(folder, writer_string(&writer), O_RDONLY | O_CLOEXEC)) < 0)
            return errno == ENOENT || fail_errno(error, "cannot open one of its files");
        struct recording_part *part = add_part(recording, fd, true, error);
        if (!part)
            return false;
        part->stream.big_endian = recording->big_endian;
    }
}

static void begin(struct recording *recording, const char *name, struct arena *arena)
{
    *recording = (struct recording){.arena = arena,
                                    .name = arena_strdup(arena, name),
                                    .events = {.list = vector_in(arena)},
                                    .parts = vector_in(arena)};
}

bool recording_open(struct recording *recording, const char *path, struct arena *arena,
                    clew_error *error)
{
    begin(recording, path, arena);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return fail_errno(error, "cannot open");
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISDIR(status.st_mode))
        return add_first_part(recording, fd, true, error);
    bool is_open = open_folder(recording, fd, error);
    close(fd);
    return is_open;
}

bool recording_open_fd(struct recording *recording, int fd, const char *name, struct arena *arena,
                       clew_error *error)
{
    begin(recording, name, arena);
    return add_first_part(recording, fd, false, error);
}

void recording_close(struct recording *recording)
{
    struct recording_part *parts = recording->parts.items;
    for (size_t i = 0; i < recording->parts.count; i++) {
        stream_close(&parts[i].stream);
        if (parts[i].owns_fd)
            close(parts[i].stream.fd);
    }
}

bool recording_next(struct recording *recording, struct recording_part *part, struct record *record)
{
    while (stream_next(&part->stream, record)) {
        if (!features_take_record(recording, record))
            return true;
    }
    part->is_over = true;
    return false;
}

uint64_t recording_bytes_read(const struct recording *recording)
{
    const struct recording_part *parts = recording->parts.items;
    uint64_t total = 0;
    for (size_t i = 0; i < recording->parts.count; i++)
        total += stream_position(&parts[i].stream);
    return total;
}
