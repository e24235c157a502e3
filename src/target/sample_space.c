#include "target/sample_space.h"

#include <elf.h>

#include "target/mapped_module.h"
#include "target/snapshot.h"

#define CACHED_RULES (16 * KIB)

/* A read this far past the copy is taken to be for more of the stack. */
#define LARGEST_FRAME (8 * MIB)

/* The loader's entry calls the loader and then the constructors, within so many bytes. */
#define ENTRY_CODE_SIZE 64

static struct clew_sampler *sampler_of(struct space_source *source)
{
    return CONTAINER_OF(source, struct clew_sampler, source);
}

static struct clew_sampler *sampler_unwinding(struct address_space *unwinding)
{
    return sampler_of(CONTAINER_OF(unwinding, struct clew_space, unwinding)->source);
}

static void place(struct clew_sampler *sampler, struct sampled_mapping *mapping)
{
    struct sampled_file *file = mapping->file;
    if (file->state == SAMPLED_FILE_UNOPENED)
        sampled_file_open(file, &sampler->files, sampler->space);
    clew_mapping extent = {.start = mapping->range.start,
                           .end = mapping->range.end,
                           .file_offset = mapping->file_offset};
    if (file->module && find_mapping_bias(&file->module->program->object, &extent, &mapping->bias))
        mapping->module = file->module;
    mapping->is_placed = true;
}

struct sampled_mapping *sampler_seek_mapping(struct clew_sampler *sampler, uint64_t address)
{
    struct sampled_mapping *mapping = mappings_find(sampler->sample.mappings, address);
    if (!mapping)
        return NULL;
    if (!mapping->is_placed)
        place(sampler, mapping);
    return sampler->recent = mapping;
}

static struct region find_region(struct space_source *source, uint64_t address)
{
    const struct sampled_mapping *mapping = sampler_mapping_at(sampler_of(source), address);
    if (!mapping)
        return (struct region){0};
    return (struct region){.range = mapping->range,
                           .is_code = true,
                           .path = mapping->file->path,
                           .module = mapping->module,
                           .bias = mapping->bias};
}

static bool is_code(struct address_space *unwinding, uint64_t address)
{
    return mappings_find(sampler_unwinding(unwinding)->sample.mappings, address) != NULL;
}

/* As any space's, but quicker: it is asked at every frame of every sample. */
static bool is_unchanged(struct address_space *unwinding, struct witness witness, uint64_t pc)
{
    const struct sampled_mapping *mapping = sampler_mapping_at(sampler_unwinding(unwinding), pc);
    return mapping && witnesses_agree(witness, witness_of_placing(mapping->module, mapping->bias));
}

/*
 * Once an epilogue has popped a register, gcc's tables still give the place where it was saved.
 * That is under the stack pointer, where the copy does not reach; but the register has the value.
 */
static bool read_popped(struct clew_sampler *sampler, uint64_t address, void *buffer, size_t size)
{
    struct address_space *space = &sampler->space->unwinding;
    struct frame first = sampler->sample.frame;
    struct frame caller = first;
    /* The step may read here too, and is then refused. */
    sampler->sample.frame.registers.known = 0;
    bool has_caller = first.registers.known && size == space->arch->address_size &&
                      frame_step(space, &caller, NEVER_GUESS) == CLEW_END_NONE;
    sampler->sample.frame = first;
    uint64_t left = has_caller ? caller.registers.saved & first.registers.known : 0;
    for (; left; left &= left - 1) {
        int slot = __builtin_ctzll(left);
        if (caller.registers.words[slot] != address)
            continue;
        for (size_t i = 0; i < size; i++)
            ((uint8_t *)buffer)[space->big_endian ? size - 1 - i : i] =
                (uint8_t)(first.registers.words[slot] >> 8 * i);
        return true;
    }
    return false;
}

static bool is_on_stack(const struct sample_state *sample, uint64_t address)
{
    return address - sample->stack_address < sample->stack.size + LARGEST_FRAME;
}

static NEVER_INLINE bool read_outside_copy(struct clew_sampler *sampler, uint64_t address,
                                           void *buffer, size_t size)
{
    const struct sampled_mapping *mapping = sampler_mapping_at(sampler, address);
    if (mapping) {
        struct span code = {0};
        if (mapping->module)
            code = object_bytes_at(&mapping->module->program->object, address - mapping->bias);
        if (code.data && size <= code.size)
            memcpy(buffer, code.data, size);
        return code.data && size <= code.size;
    }
    const struct sample_state *sample = &sampler->sample;
    sampler->read_past_copy |= is_on_stack(sample, address);
    return sample->stack_address - address <= MOST_PRESERVED * sizeof(uint64_t) &&
           read_popped(sampler, address, buffer, size);
}

static bool read_sample(struct space_source *source, uint64_t address, void *buffer, size_t size)
{
    struct clew_sampler *sampler = sampler_of(source);
    const struct sample_state *sample = &sampler->sample;
    struct span bytes = span_slice(sample->stack, address - sample->stack_address, size);
    if (UNLIKELY(!bytes.data))
        return read_outside_copy(sampler, address, buffer, size);
    if (LIKELY(size == sizeof(uint64_t)))
        memcpy(buffer, bytes.data, sizeof(uint64_t)); /* without a call */
    else
        memcpy(buffer, bytes.data, size);
    return true;
}

/* glibc's loader has no table for its entry, under which there is nothing. */
static bool is_at_entry(const struct sampled_mapping *mapping, uint64_t pc)
{
    const struct object *object = &mapping->module->program->object;
    struct cursor header =
        cursor_at(object->bytes, offsetof(Elf64_Ehdr, e_entry), object->big_endian);
    uint64_t entry = cursor_uint(&header, object->address_size);
    return object_find_segment(object, PT_INTERP) == NULL && entry &&
           pc - mapping->bias - entry < ENTRY_CODE_SIZE;
}

clew_end sampler_explain_end(struct clew_sampler *sampler, clew_end end,
                             const clew_stack_frame *last)
{
    uint64_t pc = address_to_locate(last);
    if (end == CLEW_END_OUTERMOST || end == CLEW_END_OTHER_STACK)
        return end;
    const struct sampled_mapping *mapping = sampler_mapping_at(sampler, pc);
    if (end == CLEW_END_NO_UNWIND_INFO && mapping && mapping->module && is_at_entry(mapping, pc))
        return CLEW_END_OUTERMOST;
    /* With no tables, a guess may have looked anywhere. */
    if (!mapping || sampled_file_is_missing(mapping->file))
        return end;
    if (!is_on_stack(&sampler->sample, last->sp))
        return CLEW_END_OTHER_STACK;
    return sampler->read_past_copy ? CLEW_END_STACK_COPY : end;
}

struct clew_sampler *sampler_new(const struct arch *arch, bool big_endian,
                                 const clew_sample_files *files, const clew_options *options,
                                 clew_error *error)
{
    struct clew_space *space = space_new(arch, big_endian, CACHED_RULES, options, error);
    if (!space)
        return NULL;
    struct arena *arena = &space->arena;
    struct clew_sampler *sampler = ARENA_NEW(arena, struct clew_sampler);
    const char *sysroot = arena_strdup(arena, files ? files->sysroot : NULL);
    const char *build_id_cache = arena_strdup(arena, files ? files->build_id_cache : NULL);
    if (arena->exhausted) {
        clew_space_free(space);
        fail_no_memory(error);
        return NULL;
    }
    *sampler = (struct clew_sampler){
        .source = {.read = read_sample, .find_region = find_region},
        .space = space,
        .files = {.sysroot = sysroot, .build_id_cache = build_id_cache},
    };
    space->source = &sampler->source;
    space->unwinding.is_code = is_code;
    space->unwinding.is_unchanged = is_unchanged;
    return sampler;
}
