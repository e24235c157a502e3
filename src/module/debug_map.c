#include "module/debug_map.h"

#include <sys/stat.h>

#include "base/path.h"
#include "module/debug_info.h"
#include "module/search.h"
#include "object/archive.h"
#include "object/macho.h"

#define NOT_IN_OBJECT UINT64_MAX

struct mapped_object {
    const struct debug_map_entry *entries; /* its functions */
    size_t count;
    struct once once;
    struct dwarf *dwarf;
    uint64_t *addresses; /* in the object, for each entry */
};

struct debug_map {
    struct clew_module *module;
    const struct debug_map_entry *entries;
    struct mapped_object **objects; /* for each entry */
    struct range_map ranges;        /* values index both */

    struct lock lock;      /* of the table */
    struct table archives; /* by path, so that one is mapped once for all its members */
};

struct debug_map *debug_map_read(struct clew_module *module, struct workspace *work)
{
    struct vector listed = vector_in(&work->keep);
    macho_list_debug_map(&module->program->object, &listed);
    struct debug_map *map = listed.count ? ARENA_NEW(&work->keep, struct debug_map) : NULL;
    if (!map || !(map->objects = ARENA_ARRAY(&work->keep, struct mapped_object *, listed.count)))
        return NULL;
    map->module = module;
    map->entries = listed.items;

    struct arena_mark mark = arena_mark(&work->scratch);
    struct vector ranges = vector_in(&work->scratch);
    struct mapped_object *object = NULL;
    for (size_t i = 0; i < listed.count; i++) {
        const struct debug_map_entry *entry = &map->entries[i];
        if (!object || object->entries->object_id != entry->object_id) {
            if (!(object = ARENA_NEW(&work->keep, struct mapped_object)))
                break;
            object->entries = entry;
        }
        object->count++;
        map->objects[i] = object;
        range_map_add(&ranges, entry->code, i);
    }
    map->ranges = range_map_build(&ranges, FIRST_ADDED_WINS, work);
    arena_rewind(&work->scratch, mark);
    return map;
}

static uint64_t key_of(const char *name)
{
    return hash_bytes(0, span_of_string(name));
}

struct code_symbols {
    struct arena *arena;
    struct table by_name;
    struct table boundaries; /* the addresses at which one starts or ends */
};

static void add_code_symbol(void *context, const struct symbol *symbol)
{
    struct code_symbols *symbols = context;
    struct symbol *kept = arena_copy(symbols->arena, symbol, sizeof *symbol);
    if (!kept)
        return;
    table_put(&symbols->by_name, key_of(symbol->name), kept, symbols->arena);
    table_put(&symbols->boundaries, symbol->address, kept, symbols->arena);
    table_put(&symbols->boundaries, symbol->section_end, kept, symbols->arena);
}

/*
 * Finds each function in a candidate. An object has no id, and linkers often record no time, so it
 * is taken for the right build if every function there has the size that the linker saw.
 */
static bool match_functions(struct mapped_object *object, const struct object *candidate,
                            struct arena *scratch)
{
    struct code_symbols symbols = {.arena = scratch};
    object_each_symbol(candidate, add_code_symbol, &symbols);
    size_t found = 0;
    for (size_t i = 0; i < object->count; i++) {
        const struct debug_map_entry *entry = &object->entries[i];
        const struct symbol *symbol = table_get(&symbols.by_name, key_of(entry->function));
        uint64_t size = entry->code.end - entry->code.start;
        if (symbol && !table_get(&symbols.boundaries, symbol->address + size))
            return false;
        object->addresses[i] = symbol ? symbol->address : NOT_IN_OBJECT;
        found += symbol != NULL;
    }
    return found > 0;
}

static bool times_differ(uint64_t recorded, uint64_t found)
{
    return recorded && found && recorded != found;
}

static enum verdict judge_object(struct search *search, const struct module_file *file)
{
    struct mapped_object *object = search->context;
    if (file->object.format != &macho_format)
        return FILE_IS_USELESS;
    /* Copying changes the time too, so it only tells of a file that is where the linker read it. */
    const char *linked_path = object->entries->object_path;
    struct stat status;
    if (linked_path[0] == '/' && strcmp(file->path, linked_path) == 0 &&
        stat(linked_path, &status) == 0 &&
        times_differ(object->entries->modified_at, (uint64_t)status.st_mtime))
        return FILE_IS_OF_OTHER_BUILD;
    return match_functions(object, &file->object, &search->work->scratch) ? FILE_IS_WANTED
                                                                          : FILE_IS_OF_OTHER_BUILD;
}

static enum verdict judge_archive(struct search *search, const struct module_file *file)
{
    (void)search;
    return is_archive(file->object.bytes) ? FILE_IS_WANTED : FILE_IS_USELESS;
}

static void search_build_product(struct search *search, const char *path)
{
    struct arena *scratch = &search->work->scratch;
    search_path(search, path);
    if (search->found)
        return;
    const char *folder = search_folder_of(search, search->module->root, search->module->path);
    const char *const names[] = {path, path_base_name(path)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        search_path(search, PATH_JOIN(scratch, folder, names[i]));
        search_debug_folders(search, names[i]);
    }
}

static const struct module_file *find_archive(struct debug_map *map, const char *path,
                                              struct workspace *work)
{
    lock_acquire(&map->lock);
    struct search search = {
        .module = map->module,
        .work = work,
        .judge = judge_archive,
        .accepts_archives = true,
        .found = table_get(&map->archives, key_of(path)),
    };
    search_build_product(&search, path);
    if (search.found)
        table_put(&map->archives, key_of(path), (void *)search.found, &work->keep);
    lock_release(&map->lock);
    return search.found;
}

/* Several members may have the name. */
static void search_members(struct search *search, const struct module_file *file, struct span name)
{
    struct mapped_object *object = search->context;
    struct workspace *work = search->work;
    struct archive archive = archive_over(file->object.bytes);
    for (struct archive_member member; !search->found && archive_next(&archive, &member);) {
        struct module_file candidate = {.path = object->entries->object_path};
        if (!span_equal(member.name, name) ||
            !object_open(&candidate.object, member.bytes, &work->keep, NULL))
            continue;
        if (!times_differ(object->entries->modified_at, member.modified_at) &&
            match_functions(object, &candidate.object, &work->scratch))
            search->found = module_keep_file(search->module, &candidate, &work->keep);
        else
            search->other_build = candidate.path;
    }
}

static void search_object(struct debug_map *map, struct search *search, const char *path)
{
    const char *member = strrchr(path, '(');
    if (!member || path[strlen(path) - 1] != ')') {
        search_build_product(search, path);
        return;
    }
    struct span text = span_of_string(path);
    size_t path_size = (size_t)(member - path);
    const char *archive_path = arena_string(&search->work->scratch, span_slice(text, 0, path_size));
    const struct module_file *archive =
        archive_path ? find_archive(map, archive_path, search->work) : NULL;
    if (archive)
        search_members(search, archive, span_slice(text, path_size + 1, text.size - path_size - 2));
}

static struct dwarf *load_object(struct debug_map *map, struct mapped_object *object,
                                 struct workspace *work)
{
    object->addresses = ARENA_ARRAY(&work->keep, uint64_t, object->count);
    if (!object->addresses)
        return NULL;
    struct arena_mark mark = arena_mark(&work->scratch);
    struct search search = {
        .module = map->module, .work = work, .judge = judge_object, .context = object};
    const char *path = object->entries->object_path;
    search_object(map, &search, path);
    arena_rewind(&work->scratch, mark);
    if (search.found)
        return module_load_dwarf(map->module, search.found, false, work);
    search_note_absent(&search, path, "the object that has the debug info was not found");
    return NULL;
}

struct dwarf *debug_map_dwarf_at(struct debug_map *map, uint64_t *address, struct workspace *work)
{
    const struct range_entry *range = range_map_find(&map->ranges, *address);
    if (!range)
        return NULL;
    struct mapped_object *object = map->objects[range->value];
    if (once_begin(&object->once)) {
        object->dwarf = load_object(map, object, work);
        once_end(&object->once);
    }
    if (!object->dwarf)
        return NULL;
    uint64_t start = object->addresses[&map->entries[range->value] - object->entries];
    if (start == NOT_IN_OBJECT)
        return NULL;
    *address = start + (*address - range->start);
    return object->dwarf;
}
