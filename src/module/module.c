#include "module/module.h"

#include "base/number.h"
#include "module/dsym.h"
#include "object/archive.h"
#include "object/macho.h"
#include "object/unpacker.h"

struct pooled_workspace {
    struct workspace work;
    char apart[CACHE_LINE_SIZE]; /* from the next thread's */
    bool is_lent;
    size_t mapped; /* when it was last returned */
    struct pooled_workspace *next;
};

bool options_copy(clew_options *copy, const clew_options *options, struct arena *arena)
{
    *copy = options ? *options : (clew_options){0};
    const char **folders = ARENA_ARRAY(arena, const char *, copy->debug_folder_count);
    clew_source_map *maps = ARENA_ARRAY(arena, clew_source_map, copy->source_map_count);
    for (size_t i = 0; folders && i < copy->debug_folder_count; i++)
        folders[i] = arena_strdup(arena, copy->debug_folders[i]);
    for (size_t i = 0; maps && i < copy->source_map_count; i++) {
        maps[i].from = arena_strdup(arena, copy->source_maps[i].from);
        maps[i].to = arena_strdup(arena, copy->source_maps[i].to);
    }
    copy->arch = arena_strdup(arena, copy->arch);
    copy->package_path = arena_strdup(arena, copy->package_path);
    copy->debug_folders = folders;
    copy->source_maps = maps;
    return !arena->exhausted;
}

struct clew_module *module_new(const char *root, const char *path, const clew_options *options)
{
    struct clew_module *module = ARENA_NEW_OWNER(struct clew_module, arena);
    if (!module)
        return NULL;
    module->references = 1;
    module->root = arena_strdup(&module->arena, root);
    module->path = arena_strdup(&module->arena, path);
    if (options_copy(&module->options, options, &module->arena))
        return module;
    clew_module_close(module);
    return NULL;
}

static bool unpack(struct module_file *file, struct span *bytes, struct arena *arena,
                   clew_error *error)
{
    const char *failure = unpack_file(bytes, arena);
    if (failure)
        return fail(error, arena->exhausted ? CLEW_ERROR_NO_MEMORY : CLEW_ERROR_CORRUPT, failure);
    if (bytes->data != file->mapping.bytes.data) {
        struct mapped_file packed = file->mapping;
        file_unmap(&packed);
        file->mapping.bytes = (struct span){0};
        file->may_be_archive = false; /* each member would unpack all of it anew */
    }
    return true;
}

static bool open_mapped(const struct clew_module *module, struct module_file *file,
                        struct arena *arena, clew_error *error)
{
    const struct object *program = module->program ? &module->program->object : NULL;
    const char *arch =
        program && program->format == &macho_format ? macho_arch(program) : module->options.arch;
    struct span bytes = file->mapping.bytes;
    if (file->may_be_packed && !unpack(file, &bytes, arena, error))
        return false;
    if (!macho_select_slice(&bytes, arch, error))
        return false;
    if (!file->may_be_archive || !is_archive(bytes))
        return module_open_object(&file->object, bytes, arena, error);
    file->object = (struct object){.bytes = bytes};
    return true;
}

bool module_read_file(struct clew_module *module, struct module_file *file, struct arena *arena,
                      clew_error *error)
{
    enum file_access access = module->options.copy_files ? FILE_COPY : FILE_MAP;
    if (!file_map(&file->mapping, file->root, file->path, access, error))
        return false;
    if (open_mapped(module, file, arena, error))
        return true;
    file_unmap(&file->mapping);
    return false;
}

bool module_file_damage(const struct module_file *file, clew_error *damage)
{
    *damage = (clew_error){.status = CLEW_ERROR_CORRUPT,
                           .what = file->object.damage,
                           .path = file->path,
                           .section = file->object.damaged_section,
                           .offset = file->object.damage_offset};
    return damage->what != NULL;
}

const struct module_file *module_keep_file(struct clew_module *module, struct module_file *file,
                                           struct arena *arena)
{
    struct module_file *kept = arena_copy(arena, file, sizeof *file);
    if (!kept || !(kept->path = arena_strdup(arena, file->path))) {
        file_unmap(&file->mapping);
        return NULL;
    }
    lock_acquire(&module->lock);
    kept->next = module->files;
    module->files = kept;
    lock_release(&module->lock);
    clew_error damage;
    if (module_file_damage(kept, &damage))
        problem_note(&module->problems, damage);
    return kept;
}

const char *build_id_text(struct span build_id, struct arena *arena)
{
    size_t size = 2 * build_id.size + 1;
    char *text = build_id.size ? arena_alloc(arena, size) : NULL;
    if (!text)
        return NULL;
    struct writer writer = writer_to_string(text, size);
    write_hex_bytes(&writer, build_id);
    return writer_string(&writer);
}

struct span build_id_parse(const char *text, struct arena *arena)
{
    size_t size = (strlen(text) + 1) / 2;
    uint8_t *bytes = arena_alloc(arena, size);
    for (size_t i = 0; bytes && i < size; i++) {
        unsigned high = digit_value(text[2 * i]);
        unsigned low = digit_value(text[2 * i + 1]);
        if (high > 15 || low > 15)
            return (struct span){0};
        bytes[i] = (uint8_t)(high << 4 | low);
    }
    return (struct span){bytes, bytes ? size : 0};
}

bool module_set_program(struct clew_module *module, struct module_file *file)
{
    module->build_id = build_id_text(file->object.build_id, &module->arena);
    module->program = module_keep_file(module, file, &module->arena);
    return !module->arena.exhausted;
}

clew_module *clew_module_open(const char *path, const clew_options *options, clew_error *error)
{
    struct clew_module *module = module_new(NULL, path, options);
    struct module_file file = {.path = module ? dsym_file_or_path(path, &module->arena) : NULL,
                               .may_be_packed = true};
    clew_error cause;
    fail_no_memory(&cause);
    if (module && module_read_file(module, &file, &module->arena, &cause) &&
        module_set_program(module, &file))
        return module;
    clew_module_close(module);
    cause.path = path;
    fail_with(error, cause);
    return NULL;
}

void clew_module_close(clew_module *module)
{
    if (!module || --module->references > 0)
        return;
    for (struct module_dwarf *dwarf = module->dwarfs; dwarf; dwarf = dwarf->next)
        dwarf_release(&dwarf->dwarf);
    for (struct module_file *file = module->files; file; file = file->next)
        file_unmap(&file->mapping);
    for (struct pooled_workspace *pooled = module->workspaces; pooled; pooled = pooled->next) {
        arena_release(&pooled->work.scratch);
        arena_release(&pooled->work.keep);
    }
    arena_release(&module->arena);
    arena_unmap_idle();
}

struct workspace *module_borrow_workspace(struct clew_module *module)
{
    lock_acquire(&module->lock);
    struct pooled_workspace *pooled = module->workspaces;
    while (pooled && pooled->is_lent)
        pooled = pooled->next;
    if (!pooled && (pooled = ARENA_NEW(&module->arena, struct pooled_workspace))) {
        pooled->next = module->workspaces;
        module->workspaces = pooled;
    }
    if (pooled)
        pooled->is_lent = true;
    else
        module->exhausted = true;
    lock_release(&module->lock);
    return pooled ? &pooled->work : NULL;
}

void module_return_workspace(struct clew_module *module, struct workspace *work)
{
    if (work->keep.exhausted || work->scratch.exhausted)
        module->exhausted = true;
    /* A large unit has left it large, and other arenas can use the room. */
    if (!work->scratch.chunk && work->scratch.mapped > MIB)
        arena_release(&work->scratch);
    lock_acquire(&module->lock);
    struct pooled_workspace *pooled = CONTAINER_OF(work, struct pooled_workspace, work);
    pooled->is_lent = false;
    pooled->mapped = work->keep.mapped + work->scratch.mapped;
    lock_release(&module->lock);
}

size_t clew_module_memory(clew_module *module)
{
    lock_acquire(&module->lock);
    size_t size = module->arena.mapped;
    for (const struct module_file *file = module->files; file; file = file->next)
        size += file->mapping.bytes.size;
    for (const struct pooled_workspace *pooled = module->workspaces; pooled; pooled = pooled->next)
        size += pooled->mapped;
    for (const struct module_dwarf *loaded = module->dwarfs; loaded; loaded = loaded->next) {
        for (size_t i = 0; i < DWARF_SECTION_COUNT; i++)
            size += loaded->dwarf.sections[i].source ? loaded->dwarf.sections[i].ready : 0;
    }
    lock_release(&module->lock);
    return size;
}

const char *clew_module_path(const clew_module *module)
{
    return module->path;
}

const char *clew_module_build_id(const clew_module *module)
{
    return module->build_id;
}

unsigned clew_module_address_size(const clew_module *module)
{
    return module->program->object.address_size;
}

uint64_t clew_module_image_base(const clew_module *module)
{
    return module->program->object.image_base;
}

bool clew_module_section_address(const clew_module *module, const char *name, uint64_t *address,
                                 uint64_t *size)
{
    const struct object *program = &module->program->object;
    for (size_t i = 0; i < program->section_count; i++) {
        const struct object_section *section = &program->sections[i];
        if (section->is_loaded && strcmp(section->name, name) == 0) {
            *address = section->address;
            *size = section->size;
            return true;
        }
    }
    return false;
}

const clew_error *clew_module_problem(const clew_module *module)
{
    return problem_first(&module->problems);
}
