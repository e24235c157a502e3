/* Linux before 3.7 and qemu list no files, so the loader's own list of libraries has to do. */
#include <elf.h>

#include "target/core/core.h"
#include "target/link_map.h"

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

void core_follow_link_map(struct core *core)
{
    struct mapping_use *first = core_mapping_at(core, core->auxiliary.program_headers);
    const char *path = core->exe ? core->exe : core_read_string(core, core->auxiliary.program_name);
    const struct core_image *program = add_image(core, first, path ? path : core->process_name);
    if (!program)
        return;
    struct address_space *space = &core->space->unwinding;
    for (struct link_map map =
             link_map_first(space, &program->module->program->object, program->bias);
         map.address; map = link_map_next(space, map)) {
        first = find_start(core, map.bias, map.dynamic);
        if (first && !first->mapping->path)
            add_image(core, first, core_read_string(core, map.name));
    }
}
