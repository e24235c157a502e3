#include "target/gdb_jit.h"

#include "object/elf.h"

#define DESCRIPTOR_NAME "__jit_debug_descriptor"
#define INTERFACE_VERSION 1

/* These two are as GDB's manual lays them out, on the 64-bit CPUs whose processes we read. */
struct jit_descriptor {
    uint32_t version;
    uint32_t action;
    uint64_t relevant_entry;
    uint64_t first_entry;
};

struct jit_entry {
    uint64_t next;
    uint64_t previous;
    uint64_t address;
    uint64_t size;
};

struct jit_object {
    uint64_t address;
    uint64_t size;
    bool was_opened;
    struct clew_module *module;
};

struct jit_objects {
    struct range_map code; /* values index `items` */
    struct jit_object *items;
};

struct listing {
    struct clew_space *space;
    uint64_t bias; /* of the module whose symbols are being visited */
    struct vector objects;
    struct vector ranges;
    struct arena scratch;
};

static void list_object(struct listing *listing, struct jit_object found)
{
    struct arena *scratch = &listing->scratch;
    struct arena_mark mark = arena_mark(scratch);
    struct span bytes =
        space_copy_memory(listing->space->source, found.address, found.size, scratch);
    struct object object;
    if (elf_format.recognizes(bytes) && elf_format.open(&object, bytes, scratch, NULL) &&
        VECTOR_PUSH(&listing->objects, found)) {
        for (size_t i = 0; i < object.section_count; i++) {
            const struct object_section *section = &object.sections[i];
            struct range code = {section->address, section->address + section->size};
            if (section->is_code)
                range_map_add(&listing->ranges, code, listing->objects.count - 1);
        }
    }
    arena_rewind(scratch, mark);
}

static void follow_if_descriptor(void *context, const struct symbol *symbol)
{
    struct listing *listing = context;
    struct space_source *source = listing->space->source;
    struct jit_descriptor descriptor;
    if (symbol->kind == SYMBOL_FUNCTION || strcmp(symbol->name, DESCRIPTOR_NAME) != 0 ||
        !source->read(source, listing->bias + symbol->address, &descriptor, sizeof descriptor) ||
        descriptor.version != INTERFACE_VERSION)
        return;
    /* The links must agree both ways, which no loop's can. The first may have a stale one. */
    struct jit_entry entry;
    for (uint64_t at = descriptor.first_entry, previous = 0;
         at && source->read(source, at, &entry, sizeof entry) &&
         (!previous || (entry.previous == previous && at != descriptor.first_entry));
         previous = at, at = entry.next)
        list_object(listing, (struct jit_object){.address = entry.address, .size = entry.size});
}

/* Each runtime in a process may have a list of its own. */
static struct jit_objects *list_objects(struct clew_space *space)
{
    struct listing listing = {
        .space = space, .objects = vector_in(&space->visit), .ranges = vector_in(&space->visit)};
    const clew_mapping *mappings = space->source->mappings->items;
    const struct clew_module *previous = NULL;
    for (size_t i = 0; i < space->source->mappings->count; i++) {
        if (!mappings[i].is_executable || !mappings[i].path)
            continue;
        struct region region = space_mapping_at(space, mappings[i].start);
        if (!region.module || region.module == previous)
            continue;
        previous = region.module;
        listing.bias = region.bias;
        object_each_symbol(&region.module->program->object, follow_if_descriptor, &listing);
    }
    struct workspace work = {.keep = space->visit, .scratch = listing.scratch};
    struct jit_objects objects = {range_map_build(&listing.ranges, FIRST_ADDED_WINS, &work),
                                  listing.objects.items};
    space->visit = work.keep;
    arena_release(&work.scratch);
    return arena_copy(&space->visit, &objects, sizeof objects);
}

/*
 * Most are unlinked objects whose section headers say where the JIT put each section. Their unwind
 * tables are relocated only there, and their code may be nowhere else.
 */
static void place_as_loaded(struct space_source *source, struct object *object,
                            const struct object *stated, struct arena *arena)
{
    for (size_t i = 0; i < object->section_count; i++) {
        struct object_section *section = &object->sections[i];
        if (!section->is_loaded)
            continue;
        section->address = stated->sections[i].address;
        if (section->is_code ? section->bytes.size : strcmp(section->name, ".eh_frame") != 0)
            continue;
        struct span loaded = space_copy_memory(source, section->address, section->size, arena);
        section->bytes = loaded.size ? loaded : section->bytes;
    }
}

static bool read_object(struct clew_space *space, struct clew_module *module, struct span bytes)
{
    struct module_file file = {.path = module->path};
    struct object stated;
    bytes.data = arena_copy(&module->arena, bytes.data, bytes.size);
    if (!bytes.data || !elf_format.open(&stated, bytes, &space->visit, NULL) ||
        !object_open(&file.object, bytes, &module->arena, NULL))
        return false;
    place_as_loaded(space->source, &file.object, &stated, &module->arena);
    return module_set_program(module, &file);
}

static struct clew_module *open_object(struct clew_space *space, const struct jit_object *object)
{
    struct span bytes =
        space_copy_memory(space->source, object->address, object->size, &space->visit);
    if (!elf_format.recognizes(bytes))
        return NULL;
    uint64_t key = hash_bytes(object->address, bytes);
    struct clew_module *module = table_get(&space->modules_by_file, key);
    if (module)
        return module;
    module = module_new(NULL, "[jit]", &space->options);
    if (module && read_object(space, module, bytes) && VECTOR_PUSH(&space->modules, module)) {
        table_put(&space->modules_by_file, key, module, &space->arena);
        return module;
    }
    clew_module_close(module);
    return NULL;
}

struct clew_module *gdb_jit_module_at(struct clew_space *space, uint64_t address)
{
    if (!space->jit_objects && space->source->mappings)
        space->jit_objects = list_objects(space);
    const struct range_entry *code =
        space->jit_objects ? range_map_find(&space->jit_objects->code, address) : NULL;
    if (!code)
        return NULL;
    struct jit_object *object = &space->jit_objects->items[code->value];
    if (!object->was_opened)
        object->module = open_object(space, object);
    object->was_opened = true;
    return object->module;
}
