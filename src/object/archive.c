#include "object/archive.h"

#include "base/number.h"

#define MAGIC "!<arch>\n"
#define THIN_MAGIC "!<thin>\n"

bool is_archive(struct span bytes)
{
    return span_starts_with(bytes, MAGIC) || span_starts_with(bytes, THIN_MAGIC);
}

struct archive archive_over(struct span bytes)
{
    return (struct archive){.bytes = bytes,
                            .members = cursor_at(bytes, strlen(MAGIC), false),
                            .is_thin = span_starts_with(bytes, THIN_MAGIC)};
}

static uint64_t decimal(struct span field)
{
    uint64_t value = 0;
    for (size_t i = 0; i < field.size && field.data[i] >= '0' && field.data[i] <= '9'; i++)
        value = 10 * value + (uint64_t)(field.data[i] - '0');
    return value;
}

static struct span up_to(struct span text, char end)
{
    const uint8_t *found = text.size ? memchr(text.data, end, text.size) : NULL;
    return found ? (struct span){text.data, (size_t)(found - text.data)} : text;
}

/* GNU ends a long name with a slash and a newline, and Microsoft with a NUL. */
static struct span long_name_at(const struct archive *archive, uint64_t offset)
{
    struct span name = span_from(archive->long_names, offset);
    size_t size = 0;
    while (size < name.size && name.data[size] != '\n' && name.data[size] != '\0')
        size++;
    return span_slice(name, 0, size - (size && name.data[size - 1] == '/'));
}

bool archive_next(struct archive *archive, struct archive_member *member)
{
    struct cursor *members = &archive->members;
    *member = (struct archive_member){.offset = archive->bytes.size - cursor_left(members)};
    struct span name = cursor_bytes(members, 16);
    member->modified_at = decimal(cursor_bytes(members, 12));
    cursor_skip(members, 6 + 6 + 8); /* owner, group, mode */
    uint64_t size = decimal(cursor_bytes(members, 10));
    cursor_skip(members, 2);
    bool is_gnu_table = span_starts_with(name, "/") && digit_value((char)name.data[1]) > 9;
    if (archive->is_thin && !is_gnu_table)
        size = 0;
    struct cursor contents = cursor_take(members, size);
    cursor_skip(members, min_u64(size % 2, cursor_left(members)));

    if (span_starts_with(name, "//")) {
        archive->long_names = cursor_rest(&contents);
    } else if (span_starts_with(name, "#1/")) { /* BSD's: the name comes first in the contents */
        member->name = up_to(cursor_bytes(&contents, decimal(span_from(name, 3))), '\0');
    } else if (span_starts_with(name, "/") && !is_gnu_table) { /* /NAME, or /NAME:NESTED */
        member->name = long_name_at(archive, decimal(span_from(name, 1)));
        member->nested_offset = decimal(span_from(name, up_to(name, ':').size + 1));
    } else {
        member->name = up_to(up_to(name, '/'), ' ');
    }
    member->bytes = cursor_rest(&contents);
    member->is_table = is_gnu_table || span_starts_with(member->name, "__.SYMDEF");
    return !members->failed;
}
