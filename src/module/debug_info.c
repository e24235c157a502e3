#include "module/debug_info.h"

#include "base/path.h"
#include "module/debug_map.h"
#include "module/debuginfod.h"
#include "module/dsym.h"
#include "module/gsym_index.h"
#include "object/contents.h"
#include "object/macho.h"

struct debug_link {
    const char *name; /* NULL if the program has no link */
    uint32_t checksum;
};

static struct debug_link read_debug_link(const struct object *program)
{
    const struct object_section *section = object_find_section(program, ".gnu_debuglink");
    if (!section)
        return (struct debug_link){0};
    struct cursor cursor = cursor_over(section->bytes, program->big_endian);
    struct debug_link link = {.name = cursor_string(&cursor)};
    cursor = cursor_at(section->bytes, align_up(strlen(link.name) + 1, 4), program->big_endian);
    link.checksum = cursor_u32(&cursor);
    return cursor.failed ? (struct debug_link){0} : link;
}

static bool has_dwarf(const struct object *object)
{
    return object_find_section(object, dwarf_section_name(DEBUG_INFO, false)) != NULL;
}

struct wanted_file {
    struct debug_link link;
    bool needs_dwarf;
    bool saw_symbols; /* a file matched, but has nothing more */
};

static enum verdict judge_identity(const struct object *program, const struct debug_link *link,
                                   const struct object *candidate)
{
    /* The build id costs nothing to compare, and outlasts recompression and dwz. */
    if (program->build_id.size && candidate->build_id.size)
        return span_equal(program->build_id, candidate->build_id) ? FILE_IS_WANTED
                                                                  : FILE_IS_OF_OTHER_BUILD;
    uint32_t checksum;
    if (!link->name || !debug_link_checksum(candidate->bytes, &checksum))
        return FILE_IS_USELESS;
    return checksum == link->checksum ? FILE_IS_WANTED : FILE_IS_OF_OTHER_BUILD;
}

static enum verdict judge_debug_file(struct search *search, const struct module_file *file)
{
    struct wanted_file *wanted = search->context;
    const struct object *program = &search->module->program->object;
    const struct object *candidate = &file->object;
    if (!has_dwarf(candidate) && (!candidate->has_all_symbols || program->has_all_symbols))
        return FILE_IS_USELESS;
    enum verdict verdict = judge_identity(program, &wanted->link, candidate);
    if (verdict != FILE_IS_WANTED || has_dwarf(candidate) || !wanted->needs_dwarf)
        return verdict;
    wanted->saw_symbols = true;
    return FILE_IS_USELESS;
}

static void search_this_machine(struct search *search, const char *link_name)
{
    const struct clew_module *module = search->module;
    struct arena *scratch = &search->work->scratch;
    search_by_build_id(search, module->program->object.build_id);
    if (module->program->object.format == &macho_format)
        search_dsym_bundles(search);
    if (!link_name || search->found)
        return;
    const char *folder = search_folder_of(search, module->root, module->path);
    search_path(search, PATH_JOIN(scratch, folder, link_name));
    search_path(search, PATH_JOIN(scratch, folder, ".debug", link_name));
    search_debug_folders(search, PATH_JOIN(scratch, folder, link_name));
    search_debug_folders(search, link_name);
}

static const struct module_file *find_local_file(struct clew_module *module, struct workspace *work)
{
    const struct object *program = &module->program->object;
    if (has_dwarf(program))
        return module->program;
    struct arena_mark mark = arena_mark(&work->scratch);
    struct wanted_file wanted = {.link = read_debug_link(program), .needs_dwarf = true};
    struct search search = {
        .module = module, .work = work, .judge = judge_debug_file, .context = &wanted};
    search_this_machine(&search, wanted.link.name);
    if (!search.found && wanted.saw_symbols) {
        wanted.needs_dwarf = false;
        search_this_machine(&search, wanted.link.name);
    }
    module->other_build = search.other_build;
    arena_rewind(&work->scratch, mark);
    return search.found;
}

const struct module_file *module_local_debug_file(struct clew_module *module,
                                                  struct workspace *work)
{
    if (once_begin(&module->local_file_once)) {
        module->local_file = module_is_index(module) ? NULL : find_local_file(module, work);
        once_end(&module->local_file_once);
    }
    return module->local_file;
}

static const struct module_file *find_debug_file(struct clew_module *module, struct workspace *work)
{
    const struct object *program = &module->program->object;
    const struct module_file *local = module_local_debug_file(module, work);
    if (module_is_index(module) || (local && has_dwarf(&local->object)))
        return local;

    struct arena_mark mark = arena_mark(&work->scratch);
    struct wanted_file wanted = {.needs_dwarf = true};
    struct search search = {.module = module,
                            .work = work,
                            .judge = judge_debug_file,
                            .context = &wanted,
                            .other_build = module->other_build};
    if (program->format == &macho_format)
        module->debug_map = debug_map_read(module, work);
    if (!module->debug_map)
        search_debuginfod(&search, program->build_id);
    search.found = search.found ? search.found : local;
    search_note_other_build(&search);
    arena_rewind(&work->scratch, mark);
    return search.found;
}

struct dwarf *module_load_dwarf(struct clew_module *module, const struct module_file *file,
                                bool is_split, struct workspace *work)
{
    struct module_dwarf *loaded = ARENA_NEW(&work->keep, struct module_dwarf);
    if (!loaded)
        return NULL;
    loaded->module = module;
    loaded->file = file;
    struct dwarf *dwarf = &loaded->dwarf;
    dwarf->code =
        file == module->debug_file ? module->code : object_code_ranges(&file->object, work);
    dwarf->links = &module_dwarf_links;
    dwarf->path = file->path;
    dwarf->is_split = is_split;
    dwarf->problems = &module->problems;
    for (enum dwarf_section id = 0; id < DWARF_SECTION_COUNT; id++)
        object_load_section(&file->object, dwarf_section_name(id, is_split), &dwarf->sections[id]);

    lock_acquire(&module->lock);
    loaded->next = module->dwarfs;
    module->dwarfs = loaded;
    lock_release(&module->lock);
    return dwarf;
}

static const struct object *object_with_sections(const struct clew_module *module)
{
    return &(module->debug_file ? module->debug_file : module->program)->object;
}

void module_find_debug_info(struct clew_module *module, struct workspace *work)
{
    if (!once_begin(&module->debug_once))
        return;
    const struct module_file *debug_file = find_debug_file(module, work);
    module->debug_file = debug_file;
    module->code = object_code_ranges(object_with_sections(module), work);
    if (debug_file && has_dwarf(&debug_file->object))
        module->dwarf = module_load_dwarf(module, debug_file, false, work);
    once_end(&module->debug_once);
}

uint64_t module_place_address(struct clew_module *module, uint64_t address, struct workspace *work)
{
    if (!module->program->object.is_relocatable)
        return address;
    module_find_debug_info(module, work);
    const struct range_entry *code = range_map_find(&module->code, address);
    if (!code)
        return address;
    return object_with_sections(module)->sections[code->value].address + (address - code->start);
}

struct dwarf *module_dwarf_at(struct clew_module *module, uint64_t *address, struct workspace *work)
{
    module_find_debug_info(module, work);
    if (module->debug_map)
        return debug_map_dwarf_at(module->debug_map, address, work);
    *address = module_place_address(module, *address, work);
    return range_map_holds(&module->code, *address) ? module->dwarf : NULL;
}
