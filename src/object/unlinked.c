#include "object/unlinked.h"

#include "base/table.h"
#include "object/contents.h"
#include "object/fixup.h"

#define PLACEMENT_ALIGNMENT 16

static uint64_t unpacked_size(const struct object *object, const struct object_section *section)
{
    struct section contents;
    object_unpack_section(object, section, "", &contents);
    return contents.size;
}

/*
 * Code keeps its order, and an empty section shares the address of the next: Free Pascal states a
 * unit's range by two empty sections around its code.
 */
static void place_loaded_sections(struct object *object)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < object->section_count; i++) {
        object->sections[i].address = 0;
        if (object->sections[i].is_loaded)
            largest = max_u64(largest, object->sections[i].size);
    }
    uint64_t next = 0;
    for (int is_code = 1; is_code >= 0; is_code--) {
        for (size_t i = 0; i < object->section_count; i++) {
            struct object_section *section = &object->sections[i];
            if (!section->is_loaded || section->is_code != is_code)
                continue;
            section->address = next;
            if (section->size)
                next = align_up(max_u64(next + section->size, largest) + 1, PLACEMENT_ALIGNMENT);
        }
    }
}

/* ".debug_x" and ".zdebug_x" both give "debug_x". NULL for any other section. */
static const char *debug_name(const struct object_section *section)
{
    if (section->packing == PACKING_ZDEBUG)
        return section->name + strlen(".z");
    return string_starts_with(section->name, ".debug_") ? section->name + strlen(".") : NULL;
}

bool place_sections(struct object *object, struct arena *arena)
{
    place_loaded_sections(object);
    struct table last_of_name = {0};
    for (size_t i = 0; i < object->section_count; i++) {
        struct object_section *section = &object->sections[i];
        const char *name = debug_name(section);
        if (!name || section->is_loaded || !section->bytes.size)
            continue;
        uint64_t key = hash_bytes(0, span_of_string(name));
        struct object_section *last = table_get(&last_of_name, key);
        if (last) {
            last->next_part = section;
            section->address = last->address + unpacked_size(object, last);
        }
        if (!table_put(&last_of_name, key, section, arena))
            return false;
    }
    return true;
}

struct linking {
    const struct object *object;
    const struct object_section *next;
};

static const char *start(struct section *section)
{
    const struct object *object = section->state;
    struct linking *linking = ARENA_NEW(&section->arena, struct linking);
    section->data = linking ? arena_alloc(&section->arena, section->size) : NULL;
    if (!section->data)
        return "no memory to relocate it";
    *linking = (struct linking){object, object_find_section(object, section->name)};
    section->state = linking;
    return NULL;
}

/* Relocations come in any order, so a part is the least that can be made ready. */
static const char *produce(struct section *section, size_t *ready, size_t wanted)
{
    (void)wanted;
    struct linking *linking = section->state;
    const struct object *object = linking->object;
    const struct object_section *part = linking->next;
    if (!part || unpacked_size(object, part) > section->size - *ready)
        return "the sizes of its parts do not add up";
    linking->next = part->next_part;

    struct section unpacked;
    object_unpack_section(object, part, section->name, &unpacked);
    struct span bytes = section_whole(&unpacked);
    struct section_copy copy = {(uint8_t *)section->data + *ready, bytes.size, part->address,
                                object->big_endian};
    const char *failure = unpacked.failure;
    if (bytes.size)
        memcpy(copy.data, bytes.data, bytes.size);
    section->arena.exhausted |= unpacked.arena.exhausted;
    section_release(&unpacked);
    if (!failure && part->has_relocations)
        failure = object->format->relocate(object, part, &copy);
    *ready += failure ? 0 : copy.size;
    return failure;
}

static const struct section_source linking_source = {start, produce};

bool set_up_linking(const struct object *object, const struct object_section *first,
                    struct section *contents)
{
    if (!first->has_relocations && !first->next_part)
        return false;
    contents->size = 0;
    for (const struct object_section *part = first; part; part = part->next_part)
        contents->size += unpacked_size(object, part);
    contents->source = &linking_source;
    contents->state = (void *)object;
    return true;
}
