/* Finding the files that DWARF itself names: dwz's shared file, and .dwo and .dwp files. */
#include "base/path.h"
#include "dwarf/die.h"
#include "dwarf/split.h"
#include "module/debug_info.h"
#include "module/debuginfod.h"
#include "module/search.h"

struct supplement_link {
    const char *path; /* NULL if there is no link */
    struct span id;
};

/* A supplementary file has this section too, to state its own id. */
static struct supplement_link read_debug_sup(const struct object *object)
{
    const struct object_section *section = object_find_section(object, ".debug_sup");
    if (!section)
        return (struct supplement_link){0};
    struct cursor cursor = cursor_at(section->bytes, 3, object->big_endian); /* version, flag */
    struct supplement_link link = {.path = cursor_string(&cursor)};
    link.id = cursor_bytes(&cursor, cursor_uleb(&cursor));
    return link;
}

static struct supplement_link read_supplement_link(const struct object *object)
{
    const struct object_section *section = object_find_section(object, ".gnu_debugaltlink");
    if (!section)
        return read_debug_sup(object);
    struct cursor cursor = cursor_over(section->bytes, object->big_endian);
    struct supplement_link link = {.path = cursor_string(&cursor)};
    link.id = cursor_rest(&cursor);
    return link;
}

static enum verdict judge_supplement(struct search *search, const struct module_file *file)
{
    const struct supplement_link *link = search->context;
    struct supplement_link own = read_debug_sup(&file->object);
    /* An empty id would let the link name any file that has none, and have its strings shown. */
    bool matches = link->id.size && span_equal(link->id, own.path ? own.id : file->object.build_id);
    return matches ? FILE_IS_WANTED : FILE_IS_OF_OTHER_BUILD;
}

static struct dwarf *find_supplement(const struct module_dwarf *referrer, struct workspace *work)
{
    struct supplement_link link = read_supplement_link(&referrer->file->object);
    if (!link.path || !link.path[0])
        return NULL;
    struct arena_mark mark = arena_mark(&work->scratch);
    struct search search = {
        .module = referrer->module, .work = work, .judge = judge_supplement, .context = &link};
    const char *folder = search_folder_of(&search, referrer->file->root, referrer->file->path);
    search_path(&search, PATH_JOIN(&work->scratch, folder, link.path));
    search_by_build_id(&search, link.id);
    /* A debug package that was unpacked somewhere else. */
    if (string_starts_with(link.path, SYSTEM_DEBUG_FOLDER "/"))
        search_debug_folders(&search, link.path + strlen(SYSTEM_DEBUG_FOLDER));
    search_path(&search, PATH_JOIN(&work->scratch, folder, path_base_name(link.path)));
    search_debug_folders(&search, path_base_name(link.path));
    search_debuginfod(&search, link.id);
    arena_rewind(&work->scratch, mark);
    if (search.found)
        return module_load_dwarf(referrer->module, search.found, false, work);
    referrer->module->lacks_shared_file = true;
    search_note_absent(&search, link.path, "the file of shared debug info was not found");
    return NULL;
}

static struct dwarf *supplement_of(struct dwarf *dwarf, struct workspace *work)
{
    struct module_dwarf *referrer = CONTAINER_OF(dwarf, struct module_dwarf, dwarf);
    if (once_begin(&referrer->supplement_once)) {
        referrer->supplement = find_supplement(referrer, work);
        once_end(&referrer->supplement_once);
    }
    return referrer->supplement;
}

/* Only its units' ids can tell whether a split file matches. */
static enum verdict judge_split_file(struct search *search, const struct module_file *file)
{
    (void)search;
    return object_find_section(&file->object, dwarf_section_name(DEBUG_INFO, true))
               ? FILE_IS_WANTED
               : FILE_IS_USELESS;
}

static struct dwarf *package_of(struct clew_module *module, struct workspace *work)
{
    if (once_begin(&module->package_once)) {
        struct arena *scratch = &work->scratch;
        struct search search = {.module = module, .work = work, .judge = judge_split_file};
        search_path(&search, module->options.package_path);
        search_path(&search, ARENA_CONCAT(scratch, module->path, ".dwp"));
        search_path(&search, ARENA_CONCAT(scratch, file_real_path(module->path, scratch), ".dwp"));
        if (module->debug_file)
            search_path(&search, ARENA_CONCAT(scratch, module->debug_file->path, ".dwp"));
        search_debug_folders(&search, ARENA_CONCAT(scratch, path_base_name(module->path), ".dwp"));
        module->package = search.found ? module_load_dwarf(module, search.found, true, work) : NULL;
        once_end(&module->package_once);
    }
    return module->package;
}

/* Takes the file that the search has just found, if any, so that the search can go on. */
static struct unit *unit_in_found_file(struct search *search, struct unit *skeleton)
{
    const struct module_file *file = search->found;
    search->found = NULL;
    struct dwarf *dwarf = file ? module_load_dwarf(search->module, file, true, search->work) : NULL;
    struct unit *unit = dwarf ? split_unit_in(dwarf, skeleton, search->work) : NULL;
    if (dwarf && !unit && !search->other_build)
        search->other_build = file->path;
    return unit;
}

static struct unit *find_in_dwo(struct clew_module *module, struct unit *skeleton,
                                struct workspace *work)
{
    const char *name = value_string(skeleton, skeleton->split_name, work);
    if (!name)
        return NULL;
    struct arena *scratch = &work->scratch;
    struct search search = {.module = module, .work = work, .judge = judge_split_file};
    const char *built_in = value_string(skeleton, skeleton->directory, work);
    search_path(&search, PATH_JOIN(scratch, built_in, name));
    struct unit *unit = unit_in_found_file(&search, skeleton);
    if (unit)
        return unit;

    /* The build tree has moved, or the files were copied out of it. */
    const char *folder = search_folder_of(&search, module->root, module->path);
    const char *const names[] = {name, path_base_name(name)};
    for (size_t i = 0; i < COUNT_OF(names) && !unit; i++) {
        search_path(&search, PATH_JOIN(scratch, folder, names[i]));
        if (!(unit = unit_in_found_file(&search, skeleton))) {
            search_debug_folders(&search, names[i]);
            unit = unit_in_found_file(&search, skeleton);
        }
    }
    if (!unit)
        search_note_absent(&search, name, "the file of split debug info was not found");
    return unit;
}

static struct unit *split_unit_of(struct unit *skeleton, struct workspace *work)
{
    struct clew_module *module = CONTAINER_OF(skeleton->dwarf, struct module_dwarf, dwarf)->module;
    struct arena_mark mark = arena_mark(&work->scratch);
    struct dwarf *package = package_of(module, work);
    struct unit *unit = package ? split_unit_in(package, skeleton, work) : NULL;
    if (!unit)
        unit = find_in_dwo(module, skeleton, work);
    arena_rewind(&work->scratch, mark);
    return unit;
}

const struct dwarf_links module_dwarf_links = {supplement_of, split_unit_of};
