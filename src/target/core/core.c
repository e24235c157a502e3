/* A core as a target. */
#include "target/core/core.h"

#include <unistd.h>

#include "base/error.h"
#include "target/mapped_module.h"

static struct core *core_of(struct space_source *source)
{
    return CONTAINER_OF(source, struct core, source);
}

static struct region find_region(struct space_source *source, uint64_t address)
{
    struct core *core = core_of(source);
    struct mapping_use *use = core_mapping_at(core, address);
    if (!use)
        return (struct region){0};
    const clew_mapping *mapping = use->mapping;
    const struct core_image *image = mapping->is_executable ? core_image_of(core, use) : NULL;
    struct region region = {
        {mapping->start, mapping->end}, mapping->is_executable, mapping->path, NULL, 0};
    if (!region.is_code || !region.path)
        return region;
    if (image) {
        region.module = image->module;
        region.bias = image->bias;
    } else if (!use->file) { /* the vDSO */
        region.module = space_module_of(core->space, mapping, &region.bias);
    } else if ((image = use->file->image) && /* V8 maps some of its code a second time */
               find_mapping_bias(&image->module->program->object, mapping, &region.bias)) {
        region.module = image->module;
    }
    return region;
}

static struct span register_set_of(struct clew_target *target, int thread_id, unsigned note_type)
{
    return core_register_set(target->owner, thread_id, note_type);
}

static void release(struct clew_target *target)
{
    struct core *core = target->owner;
    input_close(core->input);
}

/* Takes the input, unless it fails. */
static struct core *new_core(struct core_input *input, const struct core_header *header,
                             const clew_options *options, clew_error *error)
{
    static const struct target_kind kind = {.register_set = register_set_of, .release = release};
    const struct object *identity = &header->identity;
    const struct arch *arch = arch_for_machine(identity->machine);
    if (!arch || arch->address_size != identity->address_size) {
        fail(error, CLEW_ERROR_UNSUPPORTED, "is of a CPU that clew cannot unwind");
        return NULL;
    }
    struct clew_space *space =
        space_new(arch, identity->big_endian, USUAL_CACHED_RULES, options, error);
    struct core *core = space ? ARENA_NEW(&space->arena, struct core) : NULL;
    if (!core) {
        clew_space_free(space);
        fail_no_memory(error);
        return NULL;
    }
    *core = (struct core){
        .source = {.read = core_read, .find_region = find_region, .mappings = &core->mappings},
        .space = space,
        .input = input,
        .word = arch->address_size,
        .big_endian = identity->big_endian,
        .is_from_debugger = header->has_sections,
    };
    space->source = &core->source;
    struct clew_target *target = target_new(space, &kind, core, error);
    if (!target)
        return NULL;
    core->target = target;
    target->user = UINT32_MAX;
    return core;
}

/*
 * Root is shown only the sources of the core's owner. That is the file's owner, who could have
 * forged its notes; or, where a service has stored the core, the user that the notes name.
 */
static unsigned find_user(const struct core *core)
{
    if (geteuid() != 0)
        return geteuid();
    return core->input->owner ? core->input->owner : core->target->user;
}

/* The name that the notes give the process is cut short, and gcore makes it up in its own way. */
static void find_program(struct core *core)
{
    struct mapping_use *program = core_mapping_at(core, core->auxiliary.program_headers);
    core->target->program = program ? program->mapping->path : NULL;
    if (!core->exe)
        return;
    if (program)
        core_image_of(core, program);
    for (size_t i = 0; i < core->mappings.count && !core->has_used_exe; i++) {
        if (core->uses[i].mapping->is_executable)
            core_image_of(core, &core->uses[i]);
    }
    if (!core->has_used_exe && program)
        core_note_other_build(core, core->exe);
    else if (!core->has_used_exe)
        target_note(core->target, "the core does not say where the program was loaded");
}

static bool read_core(struct core *core, const struct core_header *header, clew_error *error)
{
    struct clew_target *target = core->target;
    core_read_segments(core, header);
    core_read_notes(core);
    core_list_mappings(core);
    if (!core->lists_files)
        core_follow_link_map(core);
    find_program(core);
    target->entry = core->space->unwinding.entry = core->auxiliary.entry;
    core->space->unwinding.loader = core->auxiliary.loader;
    target->user = find_user(core);
    if (core->space->arena.exhausted || core->space->visit.exhausted || target->arena.exhausted)
        return fail_no_memory(error);
    if (target->threads.count)
        return true;
    if (input_problem(core->input))
        return fail_with(error, *input_problem(core->input));
    if (!core->ends_early)
        return fail(error, CLEW_ERROR_CORRUPT, "has no threads");
    return fail(error, CLEW_ERROR_CORRUPT,
                core->is_from_debugger
                    ? "cut short before its first thread's registers, which gcore writes last"
                    : "cut short before its first thread's registers");
}

static bool check_exe(const char *path, const clew_options *options, clew_error *error)
{
    clew_module *module = clew_module_open(path, options, error);
    clew_module_close(module);
    return module != NULL;
}

static bool check_sysroot(const char *path, clew_error *error)
{
    int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0)
        return close(fd) == 0;
    fail_errno(error, "cannot open");
    if (error)
        error->path = path;
    return false;
}

static struct clew_target *open_core(const clew_core_request *request, const clew_options *options,
                                     clew_error *error)
{
    struct core_input *input = input_open(request, error);
    if (!input)
        return NULL;
    struct core_header header = {0};
    struct core *core =
        core_read_header(input, &header, error) ? new_core(input, &header, options, error) : NULL;
    if (!core) {
        input_close(input);
        return NULL;
    }
    struct arena *arena = &core->space->arena;
    core->source.root = arena_strdup(arena, request->sysroot);
    core->exe = request->exe ? arena_strdup(arena, file_real_path(request->exe, arena)) : NULL;
    if (read_core(core, &header, error))
        return core->target;
    clew_target_close(core->target);
    return NULL;
}

clew_target *clew_core_open(const clew_core_request *request, const clew_options *options,
                            clew_error *error)
{
    if ((request->exe && !check_exe(request->exe, options, error)) ||
        (request->sysroot && !check_sysroot(request->sysroot, error)))
        return NULL;
    struct clew_target *target = open_core(request, options, error);
    if (!target && error)
        error->path = request->path ? request->path : "the core";
    return target;
}
