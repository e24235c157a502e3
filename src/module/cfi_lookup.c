#include "module/cfi_lookup.h"

#include "module/cfi.h"
#include "module/debug_info.h"
#include "object/contents.h"

struct module_cfi {
    struct cfi_table eh_frame;
    struct once debug_frame_once;
    struct cfi_table debug_frame;
};

static const struct module_file *file_with_debug_frame(struct clew_module *module,
                                                       struct workspace *work)
{
    if (object_find_section(&module->program->object, ".debug_frame"))
        return module->program;
    const struct module_file *debug_file = module_local_debug_file(module, work);
    return debug_file ? debug_file : module->program;
}

static struct span read_frames(struct clew_module *module, const struct module_file *file,
                               const char *name, struct arena *arena)
{
    struct span bytes;
    const char *failure = object_read_section(&file->object, name, arena, &bytes);
    if (failure && !arena->exhausted)
        problem_note(&module->problems, (clew_error){.status = CLEW_ERROR_CORRUPT,
                                                     .what = failure,
                                                     .path = file->path,
                                                     .section = name,
                                                     .offset = bytes.size});
    return bytes;
}

void module_read_eh_frame(struct clew_module *module, struct cfi_table *table,
                          struct workspace *work)
{
    const struct object *program = &module->program->object;
    if (program->is_relocatable)
        object_unlinked_eh_frame(
            program, read_frames(module, module->program, ".eh_frame", &work->keep), table, work);
    else
        object_eh_frame(program, table, work);
}

struct cfi_section module_read_debug_frame(struct clew_module *module,
                                           const struct module_file *file, struct arena *arena)
{
    return object_debug_frame_section(&file->object,
                                      read_frames(module, file, ".debug_frame", arena));
}

static bool find_fde(struct clew_module *module, uint64_t address, struct fde *fde,
                     struct workspace *work)
{
    if (once_begin(&module->cfi_once)) {
        module->cfi = ARENA_NEW(&work->keep, struct module_cfi);
        if (module->cfi)
            module_read_eh_frame(module, &module->cfi->eh_frame, work);
        once_end(&module->cfi_once);
    }
    struct module_cfi *cfi = module->cfi;
    if (!cfi || cfi_table_find(&cfi->eh_frame, address, fde))
        return cfi != NULL;
    if (once_begin(&cfi->debug_frame_once)) {
        const struct module_file *file = file_with_debug_frame(module, work);
        object_debug_frame(&file->object, read_frames(module, file, ".debug_frame", &work->keep),
                           &cfi->debug_frame, work);
        once_end(&cfi->debug_frame_once);
    }
    return cfi_table_find(&cfi->debug_frame, address, fde);
}

bool module_find_fde(struct clew_module *module, uint64_t address, struct fde *fde)
{
    struct workspace *work = module_borrow_workspace(module);
    if (!work)
        return false;
    bool found = find_fde(module, address, fde, work);
    module_return_workspace(module, work);
    return found;
}
