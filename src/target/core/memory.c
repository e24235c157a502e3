/* A core's memory. What was not saved comes from a file that matches, or is not to be had. */
#include <elf.h>
#include <limits.h>

#include "base/sort.h"
#include "target/core/core.h"

const struct core_segment *core_segment_at(const struct core *core, uint64_t address)
{
    const struct core_segment *segments = core->segments.items;
    size_t started = count_at_most(segments, core->segments.count, sizeof *segments, address);
    return started && address < segments[started - 1].end ? &segments[started - 1] : NULL;
}

size_t core_read_saved(struct core *core, uint64_t address, void *buffer, size_t size)
{
    const struct core_segment *segment = core_segment_at(core, address);
    uint64_t skipped = segment ? address - segment->start : 0;
    if (!segment || skipped >= segment->saved_size)
        return 0;
    size = min_u64(size, segment->saved_size - skipped);
    size_t got = input_read(core->input, segment->offset + skipped, buffer, size);
    if (got < size)
        core_note_early_end(core);
    return got;
}

/* The loader changes what the file calls writable, even where it then protects it. */
static struct span constant_bytes_at(const struct object *object, uint64_t address)
{
    for (size_t i = 0; i < object->segment_count; i++) {
        const struct object_segment *segment = &object->segments[i];
        if (segment->type == PT_LOAD && address - segment->address < segment->file_size)
            return segment->is_writable ? (struct span){0} : object_bytes_at(object, address);
    }
    return (struct span){0};
}

static size_t read_from_file(struct core *core, uint64_t address, void *buffer, size_t size)
{
    struct mapping_use *use = core_mapping_at(core, address);
    if (!use)
        return 0;
    if (use->segment && use->segment->is_writable) {
        if (!use->file && address - use->segment->start >= use->segment->saved_size)
            core_note_unsaved(core);
        return 0;
    }
    const struct core_image *image = core_image_of(core, use);
    if (!image || !image->holds_memory)
        return 0;
    struct span bytes = constant_bytes_at(&image->module->program->object, address - image->bias);
    size = min_u64(min_u64(size, bytes.size), use->mapping->end - address);
    if (size)
        memcpy(buffer, bytes.data, size);
    return size;
}

bool core_read(struct space_source *source, uint64_t address, void *buffer, size_t size)
{
    struct core *core = CONTAINER_OF(source, struct core, source);
    for (size_t done = 0, got; done < size; done += got) {
        uint8_t *rest = (uint8_t *)buffer + done;
        if (!(got = core_read_saved(core, address + done, rest, size - done)) &&
            !(got = read_from_file(core, address + done, rest, size - done)))
            return false;
    }
    return true;
}

const char *core_read_string(struct core *core, uint64_t address)
{
    char text[PATH_MAX];
    for (size_t i = 0; i < sizeof text && core_read(&core->source, address + i, &text[i], 1); i++) {
        if (!text[i])
            return arena_strdup(&core->space->arena, text);
    }
    return NULL;
}
