#include "target/space.h"

#include "base/sort.h"
#include "module/cfi_lookup.h"
#include "module/go_table.h"
#include "symbolize/batch.h"
#include "target/gdb_jit.h"
#include "target/mapped_module.h"

#define MOST_COPIED (1024 * MIB)

static struct clew_space *space_of(struct address_space *unwinding)
{
    return CONTAINER_OF(unwinding, struct clew_space, unwinding);
}

static bool read_source(struct address_space *unwinding, uint64_t address, void *buffer,
                        size_t size)
{
    struct space_source *source = space_of(unwinding)->source;
    return source->read(source, address, buffer, size);
}

/* For a rule that is from no module, and so holds only until the mappings are read again. */
static struct witness witness_of_visit(const struct clew_space *space)
{
    return (struct witness){.address = (uintptr_t)space, .hash = space->visit_count};
}

static bool is_unchanged(struct address_space *unwinding, struct witness witness, uint64_t pc)
{
    struct clew_space *space = space_of(unwinding);
    struct region region = space_region_at(space, pc);
    return witnesses_agree(witness, witness_of_placing(region.module, region.bias)) ||
           witnesses_agree(witness, witness_of_visit(space));
}

static enum code_kind find_code(struct address_space *unwinding, uint64_t address,
                                struct unwind_info *info)
{
    struct clew_space *space = space_of(unwinding);
    struct region region = space_region_at(space, address);
    if (!region.is_code)
        return NOT_CODE;
    info->bias = region.bias;
    info->witness = witness_of_placing(region.module, region.bias);
    if (region.module && module_find_fde(region.module, address - region.bias, &info->fde))
        return CODE_WITH_FDE;
    bool has_fde = space->source->find_jit_fde && space->source->find_jit_fde(address, info);
    info->witness = witness_of_visit(space);
    return has_fde ? CODE_WITH_FDE : CODE_WITHOUT_FDE;
}

static bool find_go_code(struct address_space *unwinding, uint64_t address, struct go_code *code)
{
    struct region region = space_mapping_at(space_of(unwinding), address);
    if (!region.module || !module_go_code(region.module, region.bias, address, code))
        return false;
    code->witness = witness_of_placing(region.module, region.bias);
    return true;
}

struct clew_space *space_new(const struct arch *arch, bool big_endian, size_t cached_rules,
                             const clew_options *options, clew_error *error)
{
    struct clew_space *space = ARENA_NEW_OWNER(struct clew_space, arena);
    void *entries = space ? ARENA_ARRAY(&space->arena, struct cached_rule, cached_rules + 1) : NULL;
    if (!entries || !options_copy(&space->options, options, &space->arena)) {
        clew_space_free(space);
        fail_no_memory(error);
        return NULL;
    }
    space->modules = vector_in(&space->arena);
    space->cache.entries =
        (struct cached_rule *)align_up((uintptr_t)entries, sizeof(struct cached_rule));
    space->cache.count = cached_rules;
    space->unwinding = (struct address_space){
        .arch = arch,
        .big_endian = big_endian,
        .address_mask = arch->address_mask,
        .cache = &space->cache,
        .read = read_source,
        .find_code = find_code,
        .is_unchanged = is_unchanged,
        .find_go_code = find_go_code,
    };
    return space;
}

void clew_space_free(clew_space *space)
{
    if (!space)
        return;
    clew_module **modules = space->modules.items;
    for (size_t i = 0; i < space->modules.count; i++)
        clew_module_close(modules[i]);
    arena_release(&space->arena);
}

static bool look_around(struct clew_space *space, clew_error *error)
{
    space->regions = vector_in(&space->visit);
    space->latest = (struct region){0};
    space->jit_objects = NULL;
    space->visit_count++;
    struct space_source *source = space->source;
    source->copied = 0;
    return !source->begin_visit || source->begin_visit(source, &space->visit, error);
}

bool space_begin_visit(struct clew_space *space, clew_error *error)
{
    lock_acquire(&space->lock);
    if (look_around(space, error))
        return true;
    space_end_visit(space, error);
    return false;
}

void space_visit_again(struct clew_space *space)
{
    arena_rewind(&space->visit, (struct arena_mark){0});
    look_around(space, NULL);
}

bool space_end_visit(struct clew_space *space, clew_error *error)
{
    bool had_memory = !space->visit.exhausted && !space->arena.exhausted;
    arena_release(&space->visit);
    lock_release(&space->lock);
    return had_memory || fail_no_memory(error);
}

static struct region moved(struct region region, uint64_t distance)
{
    region.range = (struct range){region.range.start + distance, region.range.end + distance};
    region.bias += distance;
    return region;
}

static void remember_code(struct clew_space *space, uint64_t key, struct region region)
{
    region.path = region.module->path;
    struct region *kept = arena_copy(&space->arena, &region, sizeof region);
    if (kept)
        table_put(&space->known_code, key, kept, &space->arena);
}

/* To list and check the mappings takes far longer than to name a stack, so code is known again. */
static NEVER_INLINE struct region find_new_region(struct clew_space *space, uint64_t address)
{
    struct space_source *source = space->source;
    uint64_t bias = 0;
    uint64_t key = source->identify_code ? source->identify_code(address, &bias) : 0;
    const struct region *known = key ? table_get(&space->known_code, key) : NULL;
    if (known && range_holds(known->range, address - bias))
        return moved(*known, bias);

    clew_mapping mapping = {0};
    if (!source->find_mapping(source, address, &mapping))
        return (struct region){0};
    struct region region = {.range = {mapping.start, mapping.end},
                            .is_code = mapping.is_executable,
                            .path = mapping.path};
    if (region.is_code && region.path)
        region.module = space_module_of(space, &mapping, &region.bias);
    if (key && !known && region.module)
        remember_code(space, key, moved(region, -bias));
    return region;
}

struct region space_mapping_at(struct clew_space *space, uint64_t address)
{
    if (space->source->find_region)
        return space->source->find_region(space->source, address);
    struct region *regions = space->regions.items;
    size_t place = count_at_most(regions, space->regions.count, sizeof *regions, address);
    if (place && range_holds(regions[place - 1].range, address))
        return regions[place - 1];
    struct region region = find_new_region(space, address);
    if (region.range.end)
        VECTOR_INSERT(&space->regions, place, region);
    return region;
}

struct region space_seek_region(struct clew_space *space, uint64_t address)
{
    struct region region = space_mapping_at(space, address);
    if (region.module && !space->source->find_region) {
        space->latest = region;
    } else if (region.is_code && !region.module &&
               (region.module = gdb_jit_module_at(space, address))) {
        region.path = region.module->path;
        region.bias = 0;
    }
    return region;
}

static NEVER_INLINE void name_jit_code(struct space_source *source, clew_location *location,
                                       struct arena *arena)
{
    struct jit_function function = source->find_jit_function(source, location->address);
    clew_source_frame *frame = function.name.size ? ARENA_NEW(arena, clew_source_frame) : NULL;
    if (!frame)
        return;
    frame->function = arena_string(arena, function.name);
    location->function_address = function.start;
    location->frames = frame;
    location->frame_count = 1;
    location->missing = CLEW_MISSING_NOTHING;
}

ALWAYS_INLINE struct region space_locate(struct clew_space *space, uint64_t address,
                                         clew_location *location, struct arena *arena)
{
    struct region region = space_region_at(space, address);
    location->module = region.module;
    location->address = region.module ? address - region.bias : address;
    location->missing = region.module    ? CLEW_MISSING_SKIPPED
                        : !region.path   ? CLEW_MISSING_MODULE
                        : region.is_code ? CLEW_MISSING_FILE
                                         : CLEW_MISSING_CODE;
    if (region.is_code && !region.module && space->source->find_jit_function)
        name_jit_code(space->source, location, arena);
    return region;
}

struct batch *space_locate_all(struct clew_space *space, const uint64_t *addresses, size_t count,
                               unsigned flags)
{
    struct batch *batch = batch_new(count);
    for (size_t i = 0; batch && i < count; i++) {
        uint64_t address = lookup_address(addresses[i], !(flags & CLEW_RETURN_ADDRESSES));
        space_locate(space, address, &batch->items[i], &batch->arena);
    }
    return batch;
}

clew_locations *clew_space_symbolize(clew_space *space, const uint64_t *addresses, size_t count,
                                     unsigned flags, clew_error *error)
{
    if (!space_begin_visit(space, error))
        return NULL;
    struct batch *batch = space_locate_all(space, addresses, count, flags);
    if (space_end_visit(space, error))
        return batch_run(batch, flags, error);
    clew_locations_free(batch ? &batch->public : NULL);
    return NULL;
}

bool space_may_copy(struct space_source *source, uint64_t size)
{
    bool may = size <= MOST_COPIED - source->copied;
    source->copied += may ? size : 0;
    return may;
}

struct span space_copy_memory(struct space_source *source, uint64_t address, uint64_t size,
                              struct arena *arena)
{
    uint8_t *bytes = space_may_copy(source, size) ? arena_alloc(arena, size) : NULL;
    return bytes && source->read(source, address, bytes, size) ? (struct span){bytes, size}
                                                               : (struct span){0};
}
