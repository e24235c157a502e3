/* For each event, the functions that most samples were in. */
#include "base/path.h"
#include "base/sort.h"
#include "profile/formats.h"
#include "profile/numbers.h"

#define MOST_ROWS 20
#define NAME_WIDTH 64

struct row {
    uint64_t rank; /* least for the hottest */
    const struct name *name;
    uint64_t own;
    uint64_t total;
    size_t counted_at; /* the call that its total last came from */
};

/* A recursive function counts once for a sample: where it is outermost. */
static void add_up(struct row *rows, const struct call *calls, size_t count, size_t *path)
{
    for (size_t i = 0; i < count; i++) {
        const struct call *call = &calls[i];
        struct row *row = &rows[call->name->id];
        path[call->depth] = i;
        uint32_t depth = calls[row->counted_at].depth;
        if (!row->name || depth >= call->depth || path[depth] != row->counted_at) {
            row->total += call->total;
            row->counted_at = i;
        }
        row->name = call->name;
        row->own += call->own;
        row->rank = ~row->own;
    }
}

static size_t characters_in(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += !is_utf8_continuation((uint8_t)*text);
    return count;
}

static const char *after_characters(const char *text, size_t count)
{
    while (count--)
        while (is_utf8_continuation((uint8_t) * ++text))
            continue;
    return text;
}

/* Templates make a name long in the middle, and its ends tell the most. */
static void write_name(struct writer *writer, const char *name, size_t width)
{
    size_t count = characters_in(name);
    if (count > width) {
        size_t head = (width - 3) / 2;
        write_bytes(writer, name, (size_t)(after_characters(name, head) - name));
        write_string(writer, "...");
        name = after_characters(name, count - (width - 3 - head));
    }
    write_string(writer, name);
    write_padding(writer, count, width);
}

static void write_rows(struct writer *writer, const struct row *rows, size_t count, uint64_t total)
{
    size_t width = strlen("function");
    for (size_t i = 0; i < count; i++)
        width = min_u64(max_u64(width, characters_in(rows[i].name->text)), NAME_WIDTH);
    write_string(writer, "   self    total  ");
    write_name(writer, "function", width);
    write_string(writer, "  file\n");
    for (const struct row *row = rows; row < rows + count; row++) {
        write_percent(writer, row->own, total, 3);
        write_percent(writer, row->total, total, 5);
        write_string(writer, "  ");
        write_name(writer, row->name->text, width);
        write_string(writer, "  ");
        write_string(writer, row->name->file ? path_base_name(row->name->file->shown) : "several");
        write_char(writer, '\n');
    }
}

/* `calls` is an event and its callees. */
static bool write_event(struct writer *writer, const struct call *calls, size_t count,
                        const struct clew_profile *profile, struct arena *scratch)
{
    size_t name_count = profile->sites.names.count;
    struct row *rows = ARENA_ARRAY(scratch, struct row, name_count);
    size_t *path = ARENA_ARRAY(scratch, size_t, count);
    if (!rows || !path)
        return false;
    add_up(rows, calls, count, path);
    size_t row_count = 0;
    for (size_t i = 0; i < name_count; i++) {
        if (rows[i].own)
            rows[row_count++] = rows[i];
    }
    if (!sort_by_key(rows, row_count, sizeof *rows, scratch))
        return false;
    write_decimal(writer, calls->total);
    write_string(writer, profile->request.by_period ? " of "
                         : calls->total == 1        ? " sample of "
                                                    : " samples of ");
    write_string(writer, calls->name->text);
    write_string(writer, "\n\n");
    write_rows(writer, rows, min_u64(row_count, MOST_ROWS), calls->total);
    return true;
}

bool write_table(struct writer *writer, const struct calls *calls,
                 const struct clew_profile *profile, struct arena *scratch)
{
    struct arena_mark mark = arena_mark(scratch);
    for (size_t first = 0, end; first < calls->count; first = end) {
        for (end = first + 1; end < calls->count && calls->items[end].depth != EVENT_DEPTH;)
            end++;
        write_string(writer, first ? "\n" : "");
        if (!write_event(writer, calls->items + first, end - first, profile, scratch))
            return false;
        arena_rewind(scratch, mark);
    }
    return true;
}
