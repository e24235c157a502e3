#include "module/by_image.h"

#include <strings.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/table.h"
#include "module/debug_info.h"
#include "module/gsym_index.h"
#include "module/search.h"

struct hunt {
    const clew_image *image;
    const char *build_id; /* in lower case, as the names of files have it */
    const clew_options *options;
    struct arena scratch;
    clew_module *found;
    bool has_lines; /* else a better file may yet replace `found` */
    bool saw_other_build;
};

uint64_t file_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    uint64_t hash = hash_word(0, (uint64_t)status.st_size);
    hash = hash_word(hash, (uint64_t)status.st_mtim.tv_sec);
    return hash_word(hash, (uint64_t)status.st_mtim.tv_nsec) | 1;
}

static bool is_of_image(const clew_module *module, const clew_image *image)
{
    if (!image->build_id)
        return !module->build_id && file_stamp(module->path) == image->stamp;
    /* An index has room for only so much of a long id. */
    size_t compared = module_is_index(module) ? 2 * GSYM_UUID_CAPACITY : SIZE_MAX;
    return module->build_id && strncasecmp(module->build_id, image->build_id, compared) == 0;
}

static bool has_lines(clew_module *module)
{
    struct workspace *work = module_borrow_workspace(module);
    if (!work)
        return false;
    module_find_debug_info(module, work);
    bool has_some = module->dwarf || module->debug_map || module_gsym(module, work);
    module_return_workspace(module, work);
    return has_some;
}

static void consider(struct hunt *hunt, clew_module *module)
{
    if (!module)
        return;
    bool is_same_build = is_of_image(module, hunt->image);
    hunt->saw_other_build |= !is_same_build;
    hunt->has_lines = is_same_build && has_lines(module);
    if (is_same_build && (hunt->has_lines || !hunt->found)) {
        clew_module_close(hunt->found);
        hunt->found = module;
    } else {
        clew_module_close(module);
    }
}

static void try_path(struct hunt *hunt, const char *path)
{
    /* Most paths lead nowhere, which is cheaper to see than to find by opening a module. */
    if (path && !hunt->has_lines && file_stamp(path))
        consider(hunt, clew_module_open(path, hunt->options, NULL));
}

static void try_folder(struct hunt *hunt, const char *folder, const char *suffix)
{
    struct arena *scratch = &hunt->scratch;
    const char *path = hunt->image->path;
    const char *id = hunt->build_id;
    const char start[] = {id[0], id[1], '/', '\0'};
    try_path(hunt, ARENA_CONCAT(scratch, folder, "/.build-id/", start, id + 2, suffix));
    try_path(hunt, ARENA_CONCAT(scratch, folder, "/", path, suffix));
    try_path(hunt, ARENA_CONCAT(scratch, folder, "/", path_base_name(path), suffix));
}

/* No link may be left to name the debug file. DWARF tells more than an index does. */
static void try_substitutes(struct hunt *hunt)
{
    static const char *const suffixes[] = {".debug", ".gsym", ""};
    const clew_options *options = hunt->options;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (suffixes[i][0])
            try_path(hunt, ARENA_CONCAT(&hunt->scratch, hunt->image->path, suffixes[i]));
        for (size_t j = 0; j < options->debug_folder_count; j++)
            try_folder(hunt, options->debug_folders[j], suffixes[i]);
        try_folder(hunt, SYSTEM_DEBUG_FOLDER, suffixes[i]);
    }
    /* A module that was found has asked the servers itself. */
    if (options->debuginfod && !hunt->found)
        consider(hunt, clew_module_open_build_id(hunt->image->build_id, options, NULL));
}

static clew_error explain(const struct hunt *hunt)
{
    clew_error error = {.status = CLEW_ERROR_SYSTEM,
                        .what = "neither it nor a debug file with its build id was found",
                        .remedy = "name the folder that has one, or ask debuginfod",
                        .path = hunt->image->path};
    if (hunt->scratch.exhausted) {
        fail_no_memory(&error);
    } else if (!hunt->image->build_id && !hunt->image->stamp) {
        error.status = CLEW_ERROR_ARGUMENT;
        error.what = "has no build id, so no file can be told to be the same build";
        error.remedy = "link with --build-id";
    } else if (hunt->saw_other_build) {
        error.status = CLEW_ERROR_MISMATCH;
        error.what = "only files of another build were found, and they are not used";
    }
    return error;
}

clew_module *clew_image_open(const clew_image *image, const clew_options *options,
                             clew_error *error)
{
    struct hunt hunt = {.image = image, .options = options ? options : &(clew_options){0}};
    try_path(&hunt, image->path);
    if (image->build_id)
        hunt.build_id =
            build_id_text(build_id_parse(image->build_id, &hunt.scratch), &hunt.scratch);
    if (hunt.build_id)
        try_substitutes(&hunt);
    if (!hunt.found)
        fail_with(error, explain(&hunt));
    arena_release(&hunt.scratch);
    return hunt.found;
}
