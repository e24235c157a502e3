#include "module/gsym_index.h"

#include <elf.h>

#include "base/path.h"
#include "gsym/encode.h"
#include "module/search.h"
#include "object/contents.h"

#define INDEX_SUFFIX ".gsym"
#define CHECKSUM_UUID_SIZE 8

/* Stripping leaves code and loaded notes as they are. Go keeps an id of its own in a note. */
static struct span checksum_of_code(const struct object *program, struct arena *arena)
{
    uint32_t sum = 0;
    uint64_t size = 0;
    for (size_t i = 0; i < program->section_count; i++) {
        const struct object_section *section = &program->sections[i];
        uint32_t checksum;
        if (!section->is_code && !(section->is_loaded && section->type == SHT_NOTE))
            continue;
        if (!section->bytes.data || !debug_link_checksum(section->bytes, &checksum))
            return (struct span){0};
        sum += checksum;
        size += section->bytes.size;
    }
    uint8_t *uuid = size ? arena_alloc(arena, CHECKSUM_UUID_SIZE) : NULL;
    if (!uuid)
        return (struct span){0};
    put_uint(uuid, size << 32 | sum, CHECKSUM_UUID_SIZE);
    return (struct span){uuid, CHECKSUM_UUID_SIZE};
}

struct span program_index_uuid(const struct object *program, struct arena *arena)
{
    if (program->build_id.size == 0)
        return checksum_of_code(program, arena);
    return span_slice(program->build_id, 0, min_u64(program->build_id.size, GSYM_UUID_CAPACITY));
}

static enum verdict judge_index(struct search *search, const struct module_file *file)
{
    if (file->object.format != &gsym_format)
        return FILE_IS_USELESS;
    struct span uuid = program_index_uuid(&search->module->program->object, &search->work->scratch);
    return uuid.size && span_equal(uuid, file->object.build_id) ? FILE_IS_WANTED
                                                                : FILE_IS_OF_OTHER_BUILD;
}

static void search_by_name(struct search *search)
{
    const struct clew_module *module = search->module;
    struct arena *scratch = &search->work->scratch;
    const char *real = module->root ? module->path : file_real_path(module->path, scratch);
    const char *beside = ARENA_CONCAT(scratch, real, INDEX_SUFFIX);
    search_path(search, ARENA_CONCAT(scratch, module->path, INDEX_SUFFIX));
    search_path(search, beside);
    search_debug_folders(search, beside);
    search_debug_folders(search, beside ? path_base_name(beside) : NULL);
}

static const struct module_file *find_index(struct clew_module *module, struct workspace *work)
{
    struct arena_mark mark = arena_mark(&work->scratch);
    struct search search = {.module = module, .work = work, .judge = judge_index};
    search_by_name(&search);
    const char *id = module->build_id;
    if (id) {
        const char folder[] = {id[0], id[1], '/', '\0'};
        search_debug_folders(
            &search, ARENA_CONCAT(&work->scratch, ".build-id/", folder, id + 2, INDEX_SUFFIX));
    }
    search_note_other_build(&search);
    arena_rewind(&work->scratch, mark);
    return search.found;
}

static struct module_gsym *load_index(const struct module_file *file, struct arena *arena)
{
    struct module_gsym *index = file ? ARENA_NEW(arena, struct module_gsym) : NULL;
    if (!index || !gsym_open(&index->gsym, file->object.bytes, NULL))
        return NULL;
    index->path = file->path;
    index->file_paths = ARENA_ARRAY(arena, _Atomic(const char *), index->gsym.file_count);
    return index->file_paths ? index : NULL;
}

const struct module_gsym *module_gsym(struct clew_module *module, struct workspace *work)
{
    if (once_begin(&module->gsym_once)) {
        module->gsym = load_index(
            module_is_index(module) ? module->program : find_index(module, work), &work->keep);
        once_end(&module->gsym_once);
    }
    return module->gsym;
}

const char *module_gsym_file_path(const struct module_gsym *index, uint32_t file,
                                  struct workspace *work)
{
    if (file == GSYM_NO_FILE || file >= index->gsym.file_count)
        return NULL;
    const char *path = atomic_load_explicit(&index->file_paths[file], memory_order_acquire);
    if (!path) {
        path = gsym_file_path(&index->gsym, file, &work->keep);
        atomic_store_explicit(&index->file_paths[file], path, memory_order_release);
    }
    return path;
}
