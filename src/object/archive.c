#include "object/archive.h"

#include "base/number.h"

#define MAGIC "!<arch>\n"

bool is_archive(struct span bytes)
{
    return span_starts_with(bytes, MAGIC);
}

struct archive archive_over(struct span bytes)
{
    return (struct archive){.members = cursor_at(bytes, strlen(MAGIC), false)};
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

bool archive_next(struct archive *archive, struct archive_member *member)
{
    struct cursor *members = &archive->members;
    struct span name = cursor_bytes(members, 16);
    member->modified_at = decimal(cursor_bytes(members, 12));
    cursor_skip(members, 6 + 6 + 8); /* owner, group, mode */
    uint64_t size = decimal(cursor_bytes(members, 10));
    cursor_skip(members, 2);
    struct cursor contents = cursor_take(members, size);
    cursor_skip(members, min_u64(size % 2, cursor_left(members)));

    if (span_starts_with(name, "//"))
        archive->long_names = cursor_rest(&contents);
    if (span_starts_with(name, "#1/")) /* BSD's: the name comes first in the contents */
        member->name = up_to(cursor_bytes(&contents, decimal(span_from(name, 3))), '\0');
    else if (span_starts_with(name, "/"))
        member->name = up_to(span_from(archive->long_names, decimal(span_from(name, 1))), '/');
    else
        member->name = up_to(up_to(name, '/'), ' ');
    member->bytes = cursor_rest(&contents);
    member->is_table = span_starts_with(member->name, "__.SYMDEF") ||
                       (span_starts_with(name, "/") && digit_value((char)name.data[1]) > 9);
    return !members->failed;
}
