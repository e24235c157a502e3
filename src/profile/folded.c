/* A line for each distinct stack: its names, outermost first and joined by `;`, and its weight. */
#include "profile/formats.h"

/* The format has no escapes, and Rust's `[u8; 4]` would be two frames. */
static bool append_name(struct vector *line, const char *name)
{
    size_t start = line->count;
    if (!vector_append(line, name, strlen(name) + 1, 1))
        return false;
    char *text = line->items;
    for (char *at = text + start; (at = strchr(at, ';'));)
        *at = ':';
    text[line->count - 1] = ';';
    return true;
}

bool write_folded(struct writer *writer, const struct calls *calls, struct arena *scratch)
{
    size_t *starts = ARENA_ARRAY(scratch, size_t, calls->deepest + 2); /* in the line, by depth */
    struct vector line = vector_in(scratch);
    if (!starts || !vector_reserve(&line, 4 * KIB, 1))
        return false;
    for (size_t i = 0; i < calls->count; i++) {
        const struct call *call = &calls->items[i];
        if (call->depth == EVENT_DEPTH && calls->event_count == 1)
            continue;
        line.count = starts[call->depth];
        if (!append_name(&line, call->name->text))
            return false;
        starts[call->depth + 1] = line.count;
        if (call->own) {
            write_bytes(writer, line.items, line.count - 1);
            write_char(writer, ' ');
            write_decimal(writer, call->own);
            write_char(writer, '\n');
        }
    }
    return true;
}
