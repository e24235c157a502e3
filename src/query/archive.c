/* The members of a static library, as modules. */
#include <clew/dwarf.h>

#include "base/path.h"
#include "module/disclosure.h"
#include "module/dsym.h"
#include "module/module.h"
#include "object/archive.h"

#define NO_MORE UINT64_MAX

static bool find_member(struct span bytes, uint64_t *position, struct archive_member *member,
                        clew_error *error)
{
    struct archive archive = archive_over(bytes);
    uint64_t wanted = *position;
    *position = NO_MORE;
    while (!cursor_at_end(&archive.members)) {
        if (!archive_next(&archive, member))
            return fail(error, CLEW_ERROR_CORRUPT, "the archive is cut short");
        uint64_t end = (uint64_t)(archive.members.at - bytes.data);
        if (member->is_table)
            continue;
        if (end > wanted) {
            *position = end;
            return true;
        }
        archive.members = cursor_at(bytes, wanted, false);
    }
    return fail_with(error, (clew_error){.status = CLEW_OK});
}

/* Takes the file that a thin archive names in the place of the archive, and finds the member. */
static bool follow_member(struct clew_module *module, struct module_file *file, const char *name,
                          struct archive_member *member, clew_error *error)
{
    const char *folder = path_folder(file->path, &module->arena);
    struct module_file named = {.path = PATH_JOIN(&module->arena, folder, name),
                                .may_be_archive = true};
    if (module->arena.exhausted)
        return fail_no_memory(error);
    if (!module_read_file(module, &named, &module->arena, error))
        return false;
    bool may_show = may_disclose(file, &named, &module->arena);
    file_unmap(&file->mapping);
    file->mapping = named.mapping;
    if (!may_show)
        return refuse_to_disclose(error);
    member->bytes = named.object.bytes;
    if (!member->nested_offset)
        return true;
    struct archive nested = archive_over(member->bytes);
    nested.members = cursor_at(member->bytes, member->nested_offset, false);
    return archive_next(&nested, member) ||
           fail(error, CLEW_ERROR_CORRUPT, "an archive in the thin archive is cut short");
}

static bool open_found(struct clew_module *module, struct module_file *file,
                       struct archive_member member, clew_error *error)
{
    const char *name = arena_string(&module->arena, member.name);
    if (name && archive_over(file->object.bytes).is_thin &&
        !follow_member(module, file, name, &member, error))
        return false;
    file->path = name ? ARENA_CONCAT(&module->arena, module->path, "(", name, ")") : NULL;
    if (!file->path)
        return fail_no_memory(error);
    module->path = file->path;
    return module_open_object(&file->object, member.bytes, &module->arena, error);
}

static bool open_member(struct clew_module *module, struct module_file *file, uint64_t *position,
                        clew_error *error)
{
    struct archive_member member = {0};
    if (!find_member(file->object.bytes, position, &member, error))
        return false;
    if (open_found(module, file, member, error))
        return true;
    error->section = "member";
    error->offset = member.offset;
    return false;
}

static bool open_next(struct clew_module *module, const char *path, uint64_t *position,
                      clew_error *error)
{
    struct module_file file = {.path = dsym_file_or_path(path, &module->arena),
                               .may_be_packed = true,
                               .may_be_archive = true};
    uint64_t wanted = *position;
    *position = NO_MORE;
    if (!module_read_file(module, &file, &module->arena, error))
        return false;
    if (!file.object.format) {
        *position = wanted;
        if (!open_member(module, &file, position, error)) {
            file_unmap(&file.mapping);
            return false;
        }
    }
    return module_set_program(module, &file) || fail_no_memory(error);
}

clew_module *clew_module_open_next(const char *path, uint64_t *position,
                                   const clew_options *options, clew_error *error)
{
    clew_error cause = {.status = CLEW_OK};
    if (*position != NO_MORE) {
        struct clew_module *module = module_new(NULL, path, options);
        if (!module) {
            *position = NO_MORE;
            fail_no_memory(&cause);
        } else if (open_next(module, path, position, &cause)) {
            return module;
        }
        clew_module_close(module);
    }
    cause.path = path;
    fail_with(error, cause);
    return NULL;
}
