#include "target/mapped_module.h"

#include "object/elf.h"

/* The largest pages that any linker lays segments out for. */
#define LARGEST_PAGE (64 * KIB)
#define HEADER_PAGE (4 * KIB)
#define LARGEST_IMAGE (1024 * MIB)

/*
 * The bias comes from the segment that the mapping shows. "Start minus file offset" is wrong where
 * lld and mold pack segments, so that one page of the file is mapped at two addresses.
 */
bool find_mapping_bias(const struct object *object, const clew_mapping *mapping, uint64_t *bias)
{
    uint64_t mapped_end = mapping->file_offset + (mapping->end - mapping->start);
    uint64_t best = 0;
    for (size_t i = 0; i < object->segment_count; i++) {
        const struct object_segment *segment = &object->segments[i];
        uint64_t start = max_u64(segment->file_offset, mapping->file_offset);
        uint64_t end = min_u64(segment->file_offset + segment->file_size, mapped_end);
        if (segment->type != PT_LOAD || start >= end)
            continue;
        uint64_t score = (uint64_t)segment->is_executable << 63 | (end - start);
        if (score > best) {
            best = score;
            *bias = mapping->start - mapping->file_offset + segment->file_offset - segment->address;
        }
    }
    return best > 0;
}

enum match compare_build_id(struct space_source *source, const struct object *object, uint64_t bias)
{
    uint8_t loaded[64];
    size_t size = min_u64(object->build_id.size, sizeof loaded);
    for (size_t i = 0; size && i < object->segment_count; i++) {
        const struct object_segment *segment = &object->segments[i];
        uint64_t offset =
            (uint64_t)(object->build_id.data - object->bytes.data) - segment->file_offset;
        if (segment->type == PT_LOAD && offset < segment->file_size &&
            source->read(source, bias + segment->address + offset, loaded, size))
            return memcmp(loaded, object->build_id.data, size) == 0 ? MATCH_YES : MATCH_NO;
    }
    return MATCH_UNKNOWN;
}

static bool is_mapped_file(struct clew_space *space, const struct module_file *file,
                           const clew_mapping *mapping)
{
    uint64_t bias;
    if (!find_mapping_bias(&file->object, mapping, &bias))
        return false;
    enum match match = compare_build_id(space->source, &file->object, bias);
    /* Not the device too: on overlayfs and btrfs, maps and stat disagree about it. */
    return match == MATCH_UNKNOWN ? !mapping->inode || mapping->inode == file->mapping.inode
                                  : match == MATCH_YES;
}

static bool try_file(struct clew_space *space, struct clew_module *module, struct module_file file,
                     const clew_mapping *mapping)
{
    if (!module_read_file(module, &file, &module->arena, NULL))
        return false;
    if (!is_mapped_file(space, &file, mapping)) {
        file_unmap(&file.mapping);
        return false;
    }
    file.root = module->root;
    file.path = module->path;
    return module_set_program(module, &file);
}

static bool open_file(struct clew_space *space, struct clew_module *module,
                      const clew_mapping *mapping)
{
    struct space_source *source = space->source;
    if (mapping->path[0] == '[')
        return false;
    if (try_file(space, module, (struct module_file){.root = module->root, .path = module->path},
                 mapping))
        return true;
    /* It may have been mapped before the process changed its root. */
    if (module->root &&
        try_file(space, module, (struct module_file){.path = module->path}, mapping))
        return true;
    const char *path;
    for (size_t i = 0;
         source->direct_path && (path = source->direct_path(source, mapping, i, &space->visit));
         i++) {
        if (try_file(space, module, (struct module_file){.path = path}, mapping))
            return true;
    }
    return false;
}

/* The mapping of the same file that has its ELF header. */
static bool find_first_mapping(struct space_source *source, clew_mapping *mapping)
{
    const clew_mapping code = *mapping;
    /* There may be unmapped gaps between segments. */
    for (uint64_t address = code.start; code.start - address <= LARGEST_IMAGE;) {
        clew_mapping below = {0};
        address -= HEADER_PAGE;
        bool is_mapped = source->find_mapping(source, address, &below);
        bool is_same_file = is_mapped && below.path && strcmp(below.path, code.path) == 0;
        if (mapping->file_offset == 0 && (!is_same_file || mapping->start - address > LARGEST_PAGE))
            break;
        if (is_same_file)
            *mapping = below;
        address = is_mapped ? below.start : address;
    }
    return mapping->file_offset == 0;
}

/* The loader has added the bias to the addresses in the dynamic segment, on most systems. */
static void unrelocate_dynamic_segment(const struct object *object, uint8_t *image, uint64_t bias)
{
    const struct object_segment *segment = object_find_segment(object, PT_DYNAMIC);
    if (!segment || object->address_size != sizeof(uint64_t) ||
        object->big_endian != HOST_IS_BIG_ENDIAN)
        return;
    struct span entries = span_slice(object->bytes, segment->file_offset, segment->file_size);
    for (uint64_t at = 0; at + sizeof(Elf64_Dyn) <= entries.size; at += sizeof(Elf64_Dyn)) {
        Elf64_Dyn entry;
        memcpy(&entry, entries.data + at, sizeof entry);
        if (entry.d_tag == DT_NULL)
            return;
        if (object_bytes_at(object, entry.d_un.d_ptr - bias).size && entry.d_un.d_ptr >= bias)
            entry.d_un.d_ptr -= bias;
        memcpy(image + segment->file_offset + at, &entry, sizeof entry);
    }
}

struct span copy_loaded_image(struct space_source *source, struct object headers, uint64_t bias,
                              struct arena *arena)
{
    uint64_t size = 0;
    uint64_t loaded = 0; /* more than `size` if segments overlap */
    for (size_t i = 0; i < headers.segment_count; i++) {
        const struct object_segment *segment = &headers.segments[i];
        uint8_t last;
        if (segment->type != PT_LOAD || !segment->file_size)
            continue;
        if (segment->file_offset > LARGEST_IMAGE || segment->file_size > LARGEST_IMAGE ||
            !source->read(source, bias + segment->address + segment->file_size - 1, &last, 1))
            return (struct span){0};
        size = max_u64(size, segment->file_offset + segment->file_size);
        loaded += segment->file_size;
    }
    uint8_t *image =
        space_may_copy(source, max_u64(size, loaded)) ? arena_alloc_zeroed(arena, size, 1) : NULL;
    for (size_t i = 0; image && i < headers.segment_count; i++) {
        const struct object_segment *segment = &headers.segments[i];
        if (segment->type == PT_LOAD && segment->file_size &&
            !source->read(source, bias + segment->address, image + segment->file_offset,
                          segment->file_size))
            return (struct span){0};
    }
    if (!image)
        return (struct span){0};
    headers.bytes = (struct span){image, size};
    unrelocate_dynamic_segment(&headers, image, bias);
    return headers.bytes;
}

bool module_set_image(struct clew_module *module, struct span image)
{
    struct module_file file = {.root = module->root, .path = module->path};
    if (!elf_format.open(&file.object, image, &module->arena, NULL))
        return false;
    file.object.damage = NULL; /* section headers are not loaded */
    return module_set_program(module, &file);
}

/* For the vDSO, which is a whole file in memory, and for files that are gone. */
static bool open_image(struct clew_space *space, struct clew_module *module,
                       const clew_mapping *mapping)
{
    struct space_source *source = space->source;
    struct span image = {0};
    clew_mapping first = *mapping;
    struct object headers;
    uint64_t bias;
    if (mapping->path[0] == '[')
        image = space_copy_memory(source, mapping->start, mapping->end - mapping->start,
                                  &module->arena);
    else if (find_first_mapping(source, &first) &&
             elf_format.open(&headers,
                             space_copy_memory(source, first.start, HEADER_PAGE, &space->visit),
                             &space->visit, NULL) &&
             find_mapping_bias(&headers, mapping, &bias))
        image = copy_loaded_image(source, headers, bias, &module->arena);
    return module_set_image(module, image);
}

static struct clew_module *open_module(struct clew_space *space, const clew_mapping *mapping)
{
    struct clew_module *module = module_new(space->source->root, mapping->path, &space->options);
    if (module && (open_file(space, module, mapping) || open_image(space, module, mapping)) &&
        VECTOR_PUSH(&space->modules, module))
        return module;
    space->visit.exhausted |= !module || module->arena.exhausted;
    clew_module_close(module);
    return NULL;
}

struct clew_module *space_module_of(struct clew_space *space, const clew_mapping *mapping,
                                    uint64_t *bias)
{
    uint64_t key = hash_bytes(mapping->inode, span_of_string(mapping->path));
    struct clew_module *module = table_get(&space->modules_by_file, key);
    /* Inode numbers are used again, so a known file is checked too. */
    if (module && find_mapping_bias(&module->program->object, mapping, bias) &&
        compare_build_id(space->source, &module->program->object, *bias) != MATCH_NO)
        return module;
    module = open_module(space, mapping);
    if (!module || !find_mapping_bias(&module->program->object, mapping, bias))
        return NULL;
    table_put(&space->modules_by_file, key, module, &space->arena);
    return module;
}
