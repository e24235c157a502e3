/* What was mapped where: the files that NT_FILE lists, and the segments that are none of them. */
#include "base/sort.h"
#include "target/core/core.h"
#include "target/deleted_mark.h"

static void add_files(struct core *core)
{
    size_t word = core->word;
    struct cursor names = cursor_over(core->file_note, core->big_endian);
    uint64_t count = cursor_uint(&names, word);
    uint64_t page_size = cursor_uint(&names, word);
    struct cursor places = cursor_take(&names, min_u64(count, UINT32_MAX) * 3 * word);
    while (!cursor_at_end(&places)) {
        clew_mapping mapping = {.start = cursor_uint(&places, word)};
        mapping.end = cursor_uint(&places, word);
        mapping.file_offset = cursor_uint(&places, word) * page_size;
        mapping.path = cursor_string(&names);
        if (mapping.path[0] && mapping.start < mapping.end)
            VECTOR_PUSH(&core->mappings, mapping);
    }
}

static void add_segments(struct core *core)
{
    const struct core_segment *segments = core->segments.items;
    for (size_t i = 0; i < core->segments.count; i++) {
        clew_mapping mapping = {.start = segments[i].start, .end = segments[i].end};
        VECTOR_PUSH(&core->mappings, mapping);
    }
}

/* The sort is stable, so a file wins over the segment that starts with it. */
static void drop_overlaps(struct vector *all)
{
    clew_mapping *mappings = all->items;
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (kept == 0 || mappings[i].start >= mappings[kept - 1].end)
            mappings[kept++] = mappings[i];
    }
    all->count = kept;
}

static const char *without_deleted_mark(const char *path, struct arena *arena)
{
    size_t size = size_before_deleted_mark(path);
    return path[size] ? arena_string(arena, (struct span){(const uint8_t *)path, size}) : path;
}

void core_name_mapping(struct core *core, struct mapping_use *use, const char *path)
{
    struct arena *arena = &core->space->arena;
    /* With the mark, since a deleted file and its replacement may both be mapped. */
    uint64_t key = hash_bytes(0, span_of_string(path));
    struct core_file *file = table_get(&core->files, key);
    if (!file) {
        file = ARENA_NEW(arena, struct core_file);
        path = without_deleted_mark(path, arena);
        if (!file || !path || !table_put(&core->files, key, file, arena))
            return;
        file->first = use;
    } else {
        path = file->first->mapping->path;
        file->last->next_of_file = use;
    }
    file->last = use;
    use->file = file;
    use->mapping->path = path;
}

void core_list_mappings(struct core *core)
{
    struct vector *all = &core->mappings;
    *all = vector_in(&core->space->arena);
    add_files(core);
    core->lists_files = all->count > 0;
    add_segments(core);
    bool is_sorted = sort_by_key(all->items, all->count, sizeof(clew_mapping), &core->space->visit);
    drop_overlaps(all);
    core->uses = ARENA_ARRAY(all->arena, struct mapping_use, all->count);
    if (!is_sorted || !core->uses)
        all->count = 0;
    for (size_t i = 0; i < all->count; i++) {
        struct mapping_use *use = &core->uses[i];
        clew_mapping *mapping = use->mapping = (clew_mapping *)all->items + i;
        use->segment = core_segment_at(core, mapping->start);
        /* What gcore leaves out may be code, until its file tells. */
        mapping->is_executable = !use->segment || use->segment->is_executable;
        if (mapping->path)
            core_name_mapping(core, use, mapping->path);
        else if (mapping->start == core->auxiliary.vdso)
            mapping->path = "[vdso]";
    }
}

struct mapping_use *core_mapping_at(const struct core *core, uint64_t address)
{
    const clew_mapping *mappings = core->mappings.items;
    size_t started = count_at_most(mappings, core->mappings.count, sizeof *mappings, address);
    return started && address < mappings[started - 1].end ? &core->uses[started - 1] : NULL;
}
