#include <sys/stat.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "report/page.h"

#define LARGEST_SOURCE (256 * MIB)
#define MOST_SHOWN 160 /* bytes of a line */
#define MARGIN_WIDTH 12
#define TAB_WIDTH 4

/* Debug info can name any path, and root must not show a user what the user could not read. */
static bool may_show(const struct page *page, const struct stat *status)
{
    return (size_t)status->st_size <= LARGEST_SOURCE &&
           (page->owner == geteuid() || status->st_uid == page->owner);
}

/* Read, not mapped: a source file may well be rewritten meanwhile. */
static struct span read_source(struct page *page, const char *path)
{
    struct span text = {0};
    struct stat status;
    int fd = file_open(NULL, path, NULL);
    if (fd < 0)
        return text;
    if (fstat(fd, &status) == 0 && may_show(page, &status)) {
        uint8_t *bytes = arena_alloc(&page->arena, (size_t)status.st_size);
        text = (struct span){bytes, bytes ? file_read_at(fd, bytes, (size_t)status.st_size, 0) : 0};
    }
    close(fd);
    return text;
}

static struct span find_line(struct span text, uint32_t number)
{
    while (text.size) {
        const uint8_t *newline = memchr(text.data, '\n', text.size);
        struct span line = {text.data, newline ? (size_t)(newline - text.data) : text.size};
        if (--number == 0) {
            line.size -= line.size && line.data[line.size - 1] == '\r';
            return line;
        }
        text = span_from(text, line.size + 1);
    }
    return (struct span){0};
}

static void write_code(struct writer *writer, struct span code)
{
    for (const uint8_t *tab; code.size && (tab = memchr(code.data, '\t', code.size));) {
        size_t size = (size_t)(tab - code.data);
        write_escaped_span(writer, span_slice(code, 0, size));
        write_repeated(writer, ' ', TAB_WIDTH);
        code = span_from(code, size + 1);
    }
    write_escaped_span(writer, code);
}

/* Columns count bytes, so the width is that of what write_code makes of them. */
static size_t width_of(struct span code)
{
    char shown[4 * MOST_SHOWN + 1];
    struct writer writer = writer_to_string(shown, sizeof shown);
    write_code(&writer, code);
    size_t width = 0;
    for (size_t i = 0; i < writer.used; i++)
        width += !is_utf8_continuation((uint8_t)shown[i]);
    return width;
}

static void write_margin(struct page *page, uint32_t line)
{
    char digits[16];
    struct writer number = writer_to_string(digits, sizeof digits);
    if (line)
        write_decimal(&number, line);
    use_ink(page, INK_FAINT);
    write_repeated(page->writer, ' ', MARGIN_WIDTH - number.used);
    write_string(page->writer, writer_string(&number));
    write_string(page->writer, " | ");
    use_ink(page, INK_PLAIN);
}

static bool is_newer(const char *source, const char *program)
{
    struct stat edited;
    struct stat built;
    return program && stat(source, &edited) == 0 && stat(program, &built) == 0 &&
           edited.st_mtime > built.st_mtime;
}

bool write_excerpt(struct page *page, const clew_source_frame *frame, const char *module_path)
{
    if (!frame->file || !frame->line || table_get(&page->unreadable, (uintptr_t)frame->file))
        return false;
    struct arena_mark mark = arena_mark(&page->arena);
    struct span text = read_source(page, frame->file);
    struct span line = find_line(text, frame->line);
    bool has_caret = frame->column > 0 && frame->column <= line.size;
    size_t caret = has_caret ? frame->column - 1 : 0;
    if (line.size) {
        size_t start = caret >= MOST_SHOWN ? caret - MOST_SHOWN / 2 : 0;
        write_margin(page, frame->line);
        write_code(page->writer, span_slice(line, start, min_u64(line.size - start, MOST_SHOWN)));
        if (is_newer(frame->file, module_path))
            write_string(page->writer, "  [the file is newer than the program]");
        write_char(page->writer, '\n');
        if (has_caret) {
            write_margin(page, 0);
            write_repeated(page->writer, ' ', width_of(span_slice(line, start, caret - start)));
            use_ink(page, INK_ALARM);
            write_char(page->writer, '^');
            use_ink(page, INK_PLAIN);
            write_char(page->writer, '\n');
        }
    }
    arena_rewind(&page->arena, mark);
    if (!text.size)
        table_put(&page->unreadable, (uintptr_t)frame->file, page, &page->arena);
    return line.size > 0;
}
