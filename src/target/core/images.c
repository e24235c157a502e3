/* From a core's mapped files to modules: on disk, from debuginfod, or out of the core itself. */
#include "base/path.h"
#include "module/debuginfod.h"
#include "object/elf.h"
#include "target/core/evidence.h"

struct hunt {
    struct evidence evidence;
    struct search search;
    bool is_named; /* by the user, is the place being tried */
    bool is_unchecked;
};

static enum verdict judge(struct search *search, const struct module_file *file)
{
    struct hunt *hunt = search->context;
    enum match match = judge_file(&hunt->evidence, &file->object);
    if (match == MATCH_NO)
        return FILE_IS_OF_OTHER_BUILD;
    if (match == MATCH_UNKNOWN && !hunt->is_named)
        return FILE_IS_USELESS;
    hunt->is_unchecked = match == MATCH_UNKNOWN;
    return FILE_IS_WANTED;
}

static void try_named(struct hunt *hunt, const char *root, const char *path)
{
    hunt->is_named = true;
    search_under(&hunt->search, root, path);
    hunt->is_named = false;
}

static bool is_program(const struct core *core, const struct core_file *file)
{
    const struct mapping_use *use = core_mapping_at(core, core->auxiliary.program_headers);
    return use && use->file == file;
}

/* Any file may be the user's `exe`, since the loader can be run as the program. */
static void try_exe(struct hunt *hunt)
{
    struct core *core = hunt->evidence.core;
    struct search *search = &hunt->search;
    if (is_program(core, hunt->evidence.first->file))
        try_named(hunt, NULL, core->exe);
    else if (hunt->evidence.headers && !core->has_used_exe)
        search_under(search, NULL, core->exe);
    search->other_build = NULL;
    if (search->found) {
        core->has_used_exe = true;
        search->module->path = core->exe;
    }
}

/* Where people put the files that they have copied from another machine. */
static void try_copies(struct hunt *hunt)
{
    struct search *search = &hunt->search;
    struct arena *scratch = &search->work->scratch;
    const struct core *core = hunt->evidence.core;
    const char *path = search->module->path;
    const char *name = path_base_name(path);
    if (core->exe && !search->found) {
        search_under(search, NULL, PATH_JOIN(scratch, path_folder(core->exe, scratch), name));
        search->module->path = search->found ? search->found->path : path;
    }
    search_debug_folders(search, path);
    search_debug_folders(search, name);
    search_program_by_build_id(search, hunt->evidence.headers->build_id);
}

static void seek_file(struct hunt *hunt)
{
    struct search *search = &hunt->search;
    const struct core *core = hunt->evidence.core;
    if (core->exe)
        try_exe(hunt);
    if (core->source.root) {
        try_named(hunt, core->source.root, search->module->path);
        try_named(hunt, core->source.root, path_base_name(search->module->path));
    }
    if (!hunt->evidence.headers)
        return;
    search_under(search, NULL, search->module->path);
    try_copies(hunt);
    search_debuginfod_program(search, hunt->evidence.headers->build_id);
}

/* A debug file may be given for the program, and has its addresses but not its bytes. */
static bool holds_code(const struct object *object)
{
    for (size_t i = 0; i < object->section_count; i++) {
        const struct object_section *section = &object->sections[i];
        if (section->is_code && section->size && !section->bytes.size)
            return false;
    }
    return true;
}

static bool open_file(struct hunt *hunt, struct core_image *image)
{
    struct clew_module *module = image->module;
    struct search *search = &hunt->search;
    *search = (struct search){
        .module = module, .work = module_borrow_workspace(module), .judge = judge, .context = hunt};
    if (!search->work)
        return false;
    seek_file(hunt);
    const struct object *object = search->found ? &search->found->object : NULL;
    if (object) {
        const struct object *headers = hunt->evidence.headers;
        module->program = search->found;
        module->build_id = build_id_text(object->build_id, &search->work->keep);
        module->is_unchecked = hunt->is_unchecked;
        image->bias = bias_at(&hunt->evidence, headers ? headers : object);
        image->holds_memory = holds_code(object);
    }
    arena_rewind(&search->work->scratch, (struct arena_mark){0});
    module_return_workspace(module, search->work);
    return object != NULL;
}

/* The headers alone still give a build id, which finds debug files now, or later for a report. */
static bool open_saved(const struct evidence *evidence, struct core_image *image)
{
    struct clew_module *module = image->module;
    if (!evidence->headers)
        return false;
    image->bias = bias_at(evidence, evidence->headers);
    struct span bytes =
        copy_loaded_image(&evidence->core->source, *evidence->headers, image->bias, &module->arena);
    if (!bytes.size) {
        bytes.data = arena_copy(&module->arena, evidence->page.data, evidence->page.size);
        bytes.size = bytes.data ? evidence->page.size : 0;
        module->lacks_file = true;
        problem_note(&module->problems,
                     (clew_error){.status = CLEW_ERROR_SYSTEM,
                                  .what = "no file of the same build was found",
                                  .remedy = "give --exe, --sysroot or --debuginfod"});
    }
    return module_set_image(module, bytes);
}

static bool has_code(const struct core_file *file)
{
    const struct mapping_use *use = file->first;
    while (use && !(use->segment && use->segment->is_executable))
        use = use->next_of_file;
    return use != NULL;
}

static void explain_absence(const struct hunt *hunt)
{
    const struct evidence *evidence = &hunt->evidence;
    struct core *core = evidence->core;
    if (hunt->search.other_build)
        core_note_other_build(core, hunt->search.other_build);
    else if (!evidence->headers && has_code(evidence->first->file))
        target_note(core->target,
                    "the core lacks the first page of some files, so they cannot be checked; to "
                    "use them anyway, give --exe or --sysroot (/ for this machine's)");
}

static struct core_image *open_image(struct hunt *hunt)
{
    struct core *core = hunt->evidence.core;
    struct clew_space *space = core->space;
    struct core_image image = {
        module_new(core->source.root, hunt->evidence.first->mapping->path, &space->options), 0,
        false};
    bool is_open = image.module && open_file(hunt, &image);
    if (image.module && !is_open) {
        explain_absence(hunt);
        is_open = open_saved(&hunt->evidence, &image);
    }
    if (is_open && VECTOR_PUSH(&space->modules, image.module))
        return arena_copy(&space->arena, &image, sizeof image);
    space->visit.exhausted |=
        !image.module || image.module->exhausted || image.module->arena.exhausted;
    clew_module_close(image.module);
    return NULL;
}

static uint64_t loaded_end(const struct object *object)
{
    uint64_t end = 0;
    for (size_t i = 0; i < object->segment_count; i++) {
        const struct object_segment *segment = &object->segments[i];
        if (segment->type == PT_LOAD)
            end = max_u64(end, segment->address + segment->memory_size);
    }
    return end;
}

static bool shows_code(const struct object *object, struct range addresses)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        const struct object_segment *segment = &object->segments[i];
        if (segment->type == PT_LOAD && segment->is_executable &&
            segment->address < addresses.end &&
            addresses.start < segment->address + segment->memory_size)
            return true;
    }
    return false;
}

/* Gives the image the mappings in its reach that are its file's, or nobody's. */
static void claim_mappings(struct core *core, struct mapping_use *first,
                           const struct core_image *image)
{
    const struct object *object = &image->module->program->object;
    uint64_t end = image->bias + loaded_end(object);
    first->file->image = first->file->image ? first->file->image : image;
    for (struct mapping_use *use = first;
         use < core->uses + core->mappings.count && !use->image && use->mapping->start < end;
         use++) {
        clew_mapping *mapping = use->mapping;
        if (mapping->path && use->file != first->file)
            continue;
        use->image = image;
        struct range addresses = {mapping->start - image->bias, mapping->end - image->bias};
        bool is_code = shows_code(object, addresses);
        if (!use->segment)
            mapping->is_executable = is_code;
        if (is_code)
            mapping->path = first->mapping->path;
    }
}

/* A small file's data shares its first page, which is then saved for the data's sake. */
static bool read_first_page(struct core *core, const struct mapping_use *use,
                            uint8_t page[HEADER_PAGE])
{
    for (int i = 0; use && i < MOST_SEGMENTS; i++, use = use->next_of_file) {
        if (use->mapping->file_offset == 0 &&
            core_read_saved(core, use->mapping->start, page, HEADER_PAGE) == HEADER_PAGE)
            return true;
    }
    return false;
}

static void try_start(struct core *core, struct mapping_use *first, struct arena *scratch)
{
    uint8_t page[HEADER_PAGE];
    struct object headers;
    struct hunt hunt = {.evidence = {.core = core, .first = first}};
    if (read_first_page(core, first, page)) {
        hunt.evidence.page = (struct span){page, sizeof page};
        hunt.evidence.headers = &headers;
        if (!elf_format.open(&headers, hunt.evidence.page, scratch, NULL) ||
            !layout_fits(&hunt.evidence, &headers))
            return;
    }
    const struct core_image *image = open_image(&hunt);
    if (image)
        claim_mappings(core, first, image);
}

/* In order, since with lld and mold several of an image's mappings show the file's first page. */
const struct core_image *core_image_of(struct core *core, struct mapping_use *use)
{
    if (use->file && !use->file->was_sought) {
        struct arena scratch = {0};
        use->file->was_sought = true;
        for (struct mapping_use *each = use->file->first; each; each = each->next_of_file) {
            if (each->mapping->file_offset == 0 && !each->image)
                try_start(core, each, &scratch);
            arena_rewind(&scratch, (struct arena_mark){0});
        }
        arena_release(&scratch);
    }
    return use->image;
}
