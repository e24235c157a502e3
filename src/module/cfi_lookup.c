#include "module/cfi_lookup.h"

#include "module/cfi.h"
#include "module/debug_info.h"
#include "object/contents.h"

struct module_cfi {
    struct cfi_table eh_frame;
    struct once debug_frame_once;
    struct cfi_table debug_frame;
};

static void load_debug_frame(struct clew_module *module, struct workspace *work)
{
    const struct module_file *file = module->program;
    if (!object_find_section(&file->object, ".debug_frame")) {
        const struct module_file *debug_file = module_local_debug_file(module, work);
        file = debug_file ? debug_file : file;
    }
    struct section section;
    object_load_section(&file->object, ".debug_frame", &section);
    struct span bytes = section_whole(&section);
    if (section.source) {
        bytes.data = arena_copy(&work->keep, bytes.data, bytes.size);
        bytes.size = bytes.data ? bytes.size : 0;
    }
    section_release(&section);
    object_debug_frame(&file->object, bytes, &module->cfi->debug_frame, work);
}

static bool find_fde(struct clew_module *module, uint64_t address, struct fde *fde,
                     struct workspace *work)
{
    if (once_begin(&module->cfi_once)) {
        module->cfi = ARENA_NEW(&work->keep, struct module_cfi);
        if (module->cfi)
            object_eh_frame(&module->program->object, &module->cfi->eh_frame, work);
        once_end(&module->cfi_once);
    }
    struct module_cfi *cfi = module->cfi;
    if (!cfi || cfi_table_find(&cfi->eh_frame, address, fde))
        return cfi != NULL;
    if (once_begin(&cfi->debug_frame_once)) {
        load_debug_frame(module, work);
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
