/* Opening a module that is known only by its build id. */
#include <clew/symbolize.h>

#include "module/debuginfod.h"

static enum verdict judge_by_build_id(struct search *search, const struct module_file *file)
{
    const struct span *wanted = search->context;
    return span_equal(*wanted, file->object.build_id) ? FILE_IS_WANTED : FILE_IS_OF_OTHER_BUILD;
}

static bool find_program(struct clew_module *module, struct workspace *work, clew_error *error)
{
    struct span id = build_id_parse(module->path, &work->keep);
    struct search search = {
        .module = module, .work = work, .judge = judge_by_build_id, .context = &id};
    search_by_build_id(&search, id);
    search_debuginfod(&search, id);
    module->build_id = build_id_text(id, &work->keep);
    if (work->keep.exhausted || work->scratch.exhausted)
        return fail_no_memory(error);
    if (id.size == 0)
        return fail(error, CLEW_ERROR_ARGUMENT, "is not a build id in hex");
    if (!search.found)
        return fail(error, search.other_build ? CLEW_ERROR_MISMATCH : CLEW_ERROR_SYSTEM,
                    "could not find build ID");
    module->program = search.found;
    module->path = search.found->path;
    return true;
}

clew_module *clew_module_open_build_id(const char *build_id, const clew_options *options,
                                       clew_error *error)
{
    struct clew_module *module = module_new(NULL, build_id, options);
    struct workspace *work = module ? module_borrow_workspace(module) : NULL;
    clew_error cause;
    fail_no_memory(&cause);
    if (work && find_program(module, work, &cause)) {
        module_return_workspace(module, work);
        return module;
    }
    clew_module_close(module);
    cause.path = build_id;
    fail_with(error, cause);
    return NULL;
}
