/* The members of a static library, as modules. */
#include <clew/dwarf.h>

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

static bool open_member(struct clew_module *module, struct module_file *file, uint64_t *position,
                        clew_error *error)
{
    struct archive_member member = {0};
    if (!find_member(file->object.bytes, position, &member, error))
        return false;
    const char *name = arena_string(&module->arena, member.name);
    file->path = name ? ARENA_CONCAT(&module->arena, module->path, "(", name, ")") : NULL;
    if (!file->path)
        return fail_no_memory(error);
    module->path = file->path;
    return module_open_object(&file->object, member.bytes, &module->arena, error);
}

static bool open_next(struct clew_module *module, const char *path, uint64_t *position,
                      clew_error *error)
{
    struct module_file file = {.path = dsym_file_or_path(path, &module->arena),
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
