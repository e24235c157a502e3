/* Linux before 3.7 and qemu list no files, so the loader's own list of libraries has to do. */
#include <elf.h>

#include "target/core/core.h"

#define MOST_LIBRARIES 4096

/* The start of struct link_map. */
enum {
    LINK_BIAS,
    LINK_NAME,
    LINK_DYNAMIC,
    LINK_NEXT,
};

static uint64_t word_at(struct core *core, uint64_t address, size_t index)
{
    uint64_t word;
    return space_read_word(&core->space->unwinding, address + index * core->word, &word) ? word : 0;
}

static const struct core_image *add_image(struct core *core, struct mapping_use *first,
                                          const char *path)
{
    if (!first || first->mapping->path || !path || !path[0])
        return NULL;
    core_name_mapping(core, first, path);
    return core_image_of(core, first);
}

/* A library that was prelinked does not start at its bias, and is known by its saved header. */
static struct mapping_use *find_start(struct core *core, uint64_t bias, uint64_t dynamic)
{
    struct mapping_use *use = core_mapping_at(core, bias);
    if (use && use->mapping->start == bias)
        return use;
    use = core_mapping_at(core, dynamic);
    for (int i = 0; use && use > core->uses && i < MOST_SEGMENTS; i++) {
        uint8_t magic[SELFMAG];
        use--;
        size_t size = core_read_saved(core, use->mapping->start, magic, sizeof magic);
        if (span_starts_with((struct span){magic, size}, ELFMAG))
            return use;
    }
    return NULL;
}

/* The loader leaves the address of its struct r_debug in the program's dynamic segment. */
static uint64_t find_first_link(struct core *core, const struct core_image *program)
{
    const struct object_segment *dynamic =
        object_find_segment(&program->module->program->object, PT_DYNAMIC);
    if (!dynamic)
        return 0;
    uint64_t entries = program->bias + dynamic->address;
    for (uint64_t i = 0, tag; (tag = word_at(core, entries, i)) != DT_NULL; i += 2) {
        if (tag == DT_DEBUG)
            return word_at(core, word_at(core, entries, i + 1), 1);
    }
    return 0;
}

void core_follow_link_map(struct core *core)
{
    struct mapping_use *first = core_mapping_at(core, core->auxiliary.program_headers);
    const char *path = core->exe ? core->exe : core_read_string(core, core->auxiliary.program_name);
    const struct core_image *program = add_image(core, first, path ? path : core->process_name);
    uint64_t link = program ? find_first_link(core, program) : 0;
    for (int i = 0; link && i < MOST_LIBRARIES; i++, link = word_at(core, link, LINK_NEXT)) {
        first = find_start(core, word_at(core, link, LINK_BIAS), word_at(core, link, LINK_DYNAMIC));
        if (first && !first->mapping->path)
            add_image(core, first, core_read_string(core, word_at(core, link, LINK_NAME)));
    }
}
