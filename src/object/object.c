#include "object/object.h"

#include <elf.h>

static bool has_name(const struct object_section *section, const char *name)
{
    if (section->packing == PACKING_ZDEBUG)
        return strcmp(section->name + strlen(".z"), name + strlen(".")) == 0;
    return strcmp(section->name, name) == 0;
}

const struct object_section *object_find_section(const struct object *object, const char *name)
{
    for (size_t i = 0; i < object->section_count; i++) {
        const struct object_section *section = &object->sections[i];
        if (section->bytes.size && has_name(section, name))
            return section;
    }
    return NULL;
}

const struct object_segment *object_find_segment(const struct object *object, uint32_t type)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        if (object->segments[i].type == type)
            return &object->segments[i];
    }
    return NULL;
}

struct span object_bytes_at(const struct object *object, uint64_t address)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        const struct object_segment *segment = &object->segments[i];
        uint64_t offset = address - segment->address;
        if (segment->type == PT_LOAD && offset < segment->file_size) {
            struct span stored = span_from(object->bytes, segment->file_offset);
            stored.size = min_u64(stored.size, segment->file_size);
            return span_from(stored, offset);
        }
    }
    return (struct span){0};
}

const struct object_section *object_section_at(const struct object *object, uint64_t address)
{
    for (size_t i = 0; i < object->section_count; i++) {
        const struct object_section *section = &object->sections[i];
        if (section->is_loaded && address - section->address < section->size)
            return section;
    }
    return NULL;
}

void object_note_damage(struct object *object, const char *section, uint64_t offset,
                        const char *what)
{
    if (object->damage)
        return;
    object->damage = what;
    object->damaged_section = section;
    object->damage_offset = offset;
}

void object_store_section(struct object *object, struct object_section *section, uint64_t offset,
                          uint64_t size)
{
    section->bytes = span_slice(object->bytes, offset, size);
    if (section->bytes.size != size)
        object_note_damage(object, section->name, span_from(object->bytes, offset).size,
                           PAST_THE_END);
    if (string_starts_with(section->name, ".zdebug_"))
        section->packing = PACKING_ZDEBUG;
}

struct range_map object_code_ranges(const struct object *object, struct workspace *work)
{
    struct arena_mark mark = arena_mark(&work->scratch);
    struct vector ranges = vector_in(&work->scratch);
    for (size_t i = 0; i < object->section_count; i++) {
        const struct object_section *section = &object->sections[i];
        if (!section->is_code)
            continue;
        range_map_add(&ranges, (struct range){section->address, section->address + section->size},
                      i);
        if (object->is_relocatable && section->address)
            range_map_add(&ranges, (struct range){0, section->size}, i);
    }
    struct range_map map = range_map_build(&ranges, FIRST_ADDED_WINS, work);
    arena_rewind(&work->scratch, mark);
    return map;
}
