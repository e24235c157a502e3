#include "cli/debug/input.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/grow_array.h"

/* Some editors start a file with it. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *read_plainly(const char *prompt)
{
    say_block(prompt);
    say_flush();
    char *line = NULL;
    size_t size = 0;
    int byte;
    while ((byte = read_input_byte()) != '\n' && byte != INPUT_ENDED && !has_signal(SIGINT)) {
        if (byte == INPUT_INTERRUPTED)
            continue;
        line = grow_array(line, size, 1);
        line[size++] = (char)byte;
    }
    const char *copy = scratch_copy(line ? line : "", size);
    free(line);
    return byte == '\n' || (byte == INPUT_ENDED && size) ? copy : NULL;
}

static const char *read_from_file(FILE *file)
{
    char *line = NULL;
    size_t capacity = 0;
    ssize_t size = getline(&line, &capacity, file);
    scratch_adopt(line, free);
    return size < 0 ? NULL : line;
}

static const char *read_one(struct session *session, const char *prompt)
{
    struct reader *reader = session->reader;
    const char *line;
    if (reader->lines)
        line = reader->line_count < reader->lines->count ? reader->lines->items[reader->line_count]
                                                         : NULL;
    else if (reader->file)
        line = read_from_file(reader->file);
    else
        line = session->editor ? editor_read(session->editor, prompt) : read_plainly(prompt);
    if (line && !reader->line_count && strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    reader->line_count += line != NULL;
    return must_end() ? NULL : line;
}

/* Where the backslash is that joins the next line to this one, or NULL. */
static const char *joint_of(const char *line)
{
    size_t size = strcspn(line, "\r\n"), count = 0;
    while (count < size && line[size - 1 - count] == '\\')
        count++;
    return count % 2 ? line + size - 1 : NULL;
}

const char *read_line(struct session *session, const char *prompt)
{
    const char *line = read_one(session, prompt);
    for (const char *joint; line && !session->reader->lines && (joint = joint_of(line));) {
        const char *more = read_one(session, "");
        line = scratch_format("%.*s%s", (int)(joint - line), line, more ? more : "");
    }
    if (!line)
        return NULL;
    /* In `echo a\ ` the space counts. */
    const char *bare = trimmed(line, strlen(line));
    bool ends_in_space = joint_of(bare) && skip_spaces(line)[strlen(bare)] == ' ';
    return ends_in_space ? scratch_format("%s ", bare) : bare;
}

bool is_chatty(const struct session *session)
{
    return session->reader->is_chatty;
}

bool is_interactive(const struct session *session)
{
    return !session->reader->file && !session->reader->lines && isatty(STDIN_FILENO);
}

bool confirm(struct session *session, const char *question)
{
    if (!session->settings.confirms || !is_interactive(session))
        return true;
    const char *last_line = strrchr(question, '\n');
    last_line = last_line ? last_line + 1 : question;
    say_verbatim(question, (size_t)(last_line - question));
    for (;;) {
        const char *answer = read_line(session, scratch_format("%s (y or n) ", last_line));
        if (!answer) {
            say("\n");
            return !take_signal(SIGINT);
        }
        if (*answer && strchr("yYnN", *answer))
            return strchr("yY", *answer);
        say("Please answer y or n.\n");
    }
}
