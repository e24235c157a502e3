#include "module/search.h"

#include "base/path.h"

void search_under(struct search *search, const char *root, const char *path)
{
    if (!path || search->found)
        return;
    struct arena *keep = &search->work->keep;
    struct module_file file = {
        .root = root, .path = path, .may_be_archive = search->accepts_archives};
    clew_error error;
    if (!module_read_file(search->module, &file, keep, &error)) {
        /* Otherwise a debug file that could not be mapped would pass for an absent one. */
        keep->exhausted |= error.status == CLEW_ERROR_NO_MEMORY;
        return;
    }
    enum verdict verdict = search->judge(search, &file);
    if (verdict == FILE_IS_WANTED) {
        search->found = module_keep_file(search->module, &file, keep);
        return;
    }
    if (verdict == FILE_IS_OF_OTHER_BUILD && !search->other_build)
        search->other_build = arena_strdup(keep, path);
    file_unmap(&file.mapping);
}

void search_path(struct search *search, const char *path)
{
    if (search->module->root)
        search_under(search, search->module->root, path);
    search_under(search, NULL, path);
}

void search_debug_folders(struct search *search, const char *path)
{
    const clew_options *options = &search->module->options;
    for (size_t i = 0; path && i <= options->debug_folder_count; i++) {
        const char *folder =
            i < options->debug_folder_count ? options->debug_folders[i] : SYSTEM_DEBUG_FOLDER;
        search_path(search, PATH_JOIN(&search->work->scratch, folder, path + strspn(path, "/")));
    }
}

static void search_links(struct search *search, struct span build_id, const char *suffix)
{
    struct arena *scratch = &search->work->scratch;
    const char *text = build_id_text(build_id, scratch);
    if (!text)
        return;
    const char folder[] = {text[0], text[1], '/', '\0'};
    search_debug_folders(search, ARENA_CONCAT(scratch, ".build-id/", folder, text + 2, suffix));
}

void search_by_build_id(struct search *search, struct span build_id)
{
    search_links(search, build_id, ".debug");
}

void search_program_by_build_id(struct search *search, struct span build_id)
{
    search_links(search, build_id, "");
}

const char *search_folder_of(struct search *search, const char *root, const char *path)
{
    struct arena *scratch = &search->work->scratch;
    const char *folder = path_folder(root ? path : file_real_path(path, scratch), scratch);
    return folder ? folder : ".";
}

void search_note_other_build(struct search *search)
{
    if (search->found || !search->other_build)
        return;
    search->module->found_other_build = true;
    problem_note(&search->module->problems, (clew_error){
                                                .status = CLEW_ERROR_MISMATCH,
                                                .what = "belongs to another build, and is not used",
                                                .path = search->other_build,
                                            });
}

void search_note_absent(struct search *search, const char *path, const char *what)
{
    search_note_other_build(search);
    problem_note(&search->module->problems, (clew_error){
                                                .status = CLEW_ERROR_SYSTEM,
                                                .what = what,
                                                .remedy = "put it beside the program",
                                                .path = path,
                                            });
}
