#include "profile/sites.h"

#include "base/escape.h"

struct sites sites_in(struct arena *arena)
{
    return (struct sites){.arena = arena,
                          .list = vector_in(arena),
                          .files = vector_in(arena),
                          .names = vector_in(arena)};
}

char *printable_copy(const char *text, struct arena *arena)
{
    size_t room = strlen(text) * strlen("\\xNN") + 1;
    char *copy = arena_alloc(arena, room);
    if (!copy)
        return NULL;
    struct writer writer = writer_to_string(copy, room);
    write_escaped(&writer, text);
    writer_string(&writer);
    return arena_resize(arena, copy, room, writer.used + 1);
}

struct code_file *sites_file(struct sites *sites, struct sampled_files *files,
                             const struct sampled_file *identity, enum code_origin origin)
{
    struct sampled_file *sampled =
        sampled_file_intern(files, identity, sizeof(struct code_file), sites->arena);
    if (!sampled)
        return NULL;
    struct code_file *file = CONTAINER_OF(sampled, struct code_file, sampled);
    if (file->shown)
        return file;
    file->origin = origin;
    file->id = (uint32_t)sites->files.count;
    if (origin != ORIGIN_PROGRAM)
        sampled->state = SAMPLED_FILE_NONE;
    if (VECTOR_PUSH(&sites->files, file))
        file->shown = printable_copy(sampled->path, sites->arena);
    return file->shown ? file : NULL;
}

const struct name *sites_name(struct sites *sites, const char *text, enum code_origin origin,
                              const struct code_file *file)
{
    struct arena_mark mark = arena_mark(sites->arena);
    if (!(text = printable_copy(text, sites->arena)))
        return NULL;
    uint64_t key = hash_bytes(origin, span_of_string(text));
    struct name *name;
    while ((name = table_get(&sites->names_by_text, key)) &&
           (name->origin != origin || strcmp(name->text, text) != 0))
        key++;
    if (name) {
        arena_rewind(sites->arena, mark);
        /* One file has two identities if a process had mapped it before perf began. */
        if (name->file && !(file && is_same_text(name->file->shown, file->shown)))
            name->file = NULL;
        return name;
    }
    struct name fresh = {text, (uint32_t)sites->names.count, origin, file};
    name = arena_copy(sites->arena, &fresh, sizeof fresh);
    bool is_kept = name && VECTOR_PUSH(&sites->names, name) &&
                   table_put(&sites->names_by_text, key, name, sites->arena);
    return is_kept ? name : NULL;
}

static struct site *keep_site(struct sites *sites, struct site fresh, struct table *table,
                              uint64_t key)
{
    fresh.id = (uint32_t)sites->list.count;
    struct site *site = arena_copy(sites->arena, &fresh, sizeof fresh);
    bool is_kept =
        site && VECTOR_PUSH(&sites->list, site) && table_put(table, key, site, sites->arena);
    return is_kept ? site : NULL;
}

struct site *sites_label(struct sites *sites, const char *text, enum code_origin origin)
{
    const struct name *name = sites_name(sites, text, origin, NULL);
    struct site *site = name ? table_get(&sites->labels_by_name, name->id) : NULL;
    if (site || !name)
        return site;
    struct spelling spelling = {.raw = name->text, .name = name};
    struct site_frame frame = {.spelling = arena_copy(sites->arena, &spelling, sizeof spelling)};
    struct site label = {.frames = arena_copy(sites->arena, &frame, sizeof frame),
                         .frame_count = 1};
    return frame.spelling && label.frames
               ? keep_site(sites, label, &sites->labels_by_name, name->id)
               : NULL;
}

struct site *sites_add(struct sites *sites, struct code_file *file, uint64_t offset,
                       uint64_t address, bool is_after_call)
{
    struct site site = {
        .file = file, .offset = offset, .address = address, .is_after_call = is_after_call};
    file->has_sites = true;
    return keep_site(sites, site, &file->sites[is_after_call], offset);
}
