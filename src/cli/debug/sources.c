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
    *source =
        (struct source){.next = session->sources, .path = lasting_copy(path), .address = address};
    source->shown = path_in_unit(source->path, compiled_in(session, address));
    return session->sources = source;
}

const char *shown_path(struct session *session, const char *path, uint64_t address)
{
    return path ? source_at(session, path, address)->shown : "";
}

/* The module that names the file, whose owner must be allowed to read it; or else the program. */
static clew_module *module_of(struct session *session, const struct source *source)
{
    const clew_locations *locations = locate(session, source->address);
    if (locations && locations->items->module)
        return locations->items->module;
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(current_target(session), &count);
    return count ? modules->module : NULL;
}

static bool read_lines(struct source *source, clew_module *module, const char *path,
                       clew_error *error)
{
    int fd = clew_module_open_source(module, path, error);
    FILE *file = fd >= 0 ? fdopen(fd, "r") : NULL;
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

const char *read_source(struct session *session, struct source *source)
{
    if (source->found_at)
        return NULL;
    clew_module *module = current_target(session) ? module_of(session, source) : NULL;
    if (!module)
        return "There is no program";
    const char *slash = strrchr(source->shown, '/');
    for (size_t i = session->source_folders.count; i--;) {
        const char *folder = session->source_folders.items[i];
        if (read_lines(source, module, scratch_format("%s/%s", folder, source->shown), NULL) ||
            (slash && read_lines(source, module, scratch_format("%s%s", folder, slash), NULL)))
            return NULL;
    }
    clew_error error = {.system_error = ENOMEM};
    if (read_lines(source, module, substituted(session, source->path), &error) ||
        read_lines(source, module, source->shown, NULL))
        return NULL;
    return error.system_error ? strerror(error.system_error) : error.what;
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
