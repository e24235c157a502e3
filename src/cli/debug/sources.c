#include "cli/debug/sources.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What follows `folder` and a slash in `path`, or NULL. */
static const char *path_within(const char *path, const char *folder)
{
    size_t size = strlen(folder);
    while (size && folder[size - 1] == '/')
        size--;
    return strncmp(path, folder, size) == 0 && path[size] == '/' ? path + size + 1 : NULL;
}

bool path_ends_with(const char *path, const char *end)
{
    size_t size = strlen(path), end_size = strlen(end);
    return size >= end_size && strcmp(path + size - end_size, end) == 0 &&
           (size == end_size || path[size - end_size - 1] == '/');
}

const char *path_in_unit(const char *path, const char *folder)
{
    const char *rest = folder && strlen(folder) > 1 ? path_within(path, folder) : NULL;
    /* A relative folder, as in Debian's packages, is all that tells its own files from others. */
    return rest && (*folder == '/' || path_within(rest, "..")) ? rest : path;
}

static const char *compiled_in(struct session *session, uint64_t address)
{
    clew_locations *locations = locate(session, address);
    if (!locations || !locations->items->frame_count)
        return NULL;
    const clew_function *functions = clew_location_functions(locations, 0);
    return functions ? functions->compiled_in : NULL;
}

struct source *source_at(struct session *session, const char *path, uint64_t address)
{
    struct source *source = session->sources;
    while (source && strcmp(source->path, path) != 0)
        source = source->next;
    if (source)
        return source;
    source = resize_array(NULL, 1, sizeof *source);
    *source = (struct source){.next = session->sources, .path = lasting_copy(path)};
    source->shown = path_in_unit(source->path, compiled_in(session, address));
    return session->sources = source;
}

const char *shown_path(struct session *session, const char *path, uint64_t address)
{
    return path ? source_at(session, path, address)->shown : "";
}

static bool read_lines(struct source *source, const char *path)
{
    /* The path comes from the target, and may name a pipe or a device. */
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    errno = EINVAL;
    FILE *file = S_ISREG(status.st_mode) && status.st_size ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    texts_read(&source->lines, file);
    fclose(file);
    replace_text(&source->found_at, path);
    return true;
}

static const char *substituted(const struct session *session, const char *path)
{
    for (size_t i = 0; i < session->substitutions.count; i += 2) {
        const char *rest = path_within(path, session->substitutions.items[i]);
        if (rest)
            return scratch_format("%s/%s", session->substitutions.items[i + 1], rest);
    }
    return path;
}

bool read_source(struct session *session, struct source *source)
{
    if (source->found_at)
        return true;
    const char *slash = strrchr(source->shown, '/');
    for (size_t i = session->source_folders.count; i--;) {
        const char *folder = session->source_folders.items[i];
        if (read_lines(source, scratch_format("%s/%s", folder, source->shown)) ||
            (slash && read_lines(source, scratch_format("%s%s", folder, slash))))
            return true;
    }
    return read_lines(source, substituted(session, source->path)) ||
           (errno == ENOENT && read_lines(source, source->shown));
}

void forget_sources(struct session *session)
{
    for (struct source *source; (source = session->sources);) {
        session->sources = source->next;
        free(source->path);
        free(source->found_at);
        texts_clear(&source->lines);
        free(source);
    }
}

bool do_directory(struct session *session, const char *text)
{
    if (!*text)
        texts_clear(&session->source_folders);
    while (*text) {
        size_t size = strcspn(text, ":");
        texts_add(&session->source_folders, path_from(trimmed(text, size)));
        text += size + (text[size] == ':');
    }
    forget_sources(session);
    return true;
}

bool set_substitute_path(struct session *session, const char *text)
{
    const char *from = path_from(take_word(&text));
    if (!*text)
        return fail("Incorrect usage, too few arguments in command");
    texts_add(&session->substitutions, from);
    texts_add(&session->substitutions, path_from(text));
    forget_sources(session);
    return true;
}
