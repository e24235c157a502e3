/* Every function at an address, for programs whose linker has folded identical ones. */
#include "dwarf/unit_map.h"
#include "module/debug_info.h"
#include "module/symbols.h"
#include "symbolize/batch.h"
#include "symbolize/demangle.h"
#include "symbolize/dwarf_frames.h"
#include "symbolize/source_map.h"

struct candidates {
    struct locator locator;
    struct vector locations; /* of clew_location, in the batch's arena as their frames are */
    struct symbol symbol;    /* the one that holds the address */
};

/* A clone's symbol, such as `parse.cold`, is no other function than `parse`. */
static bool is_known(const struct candidates *candidates, const char *name)
{
    const clew_location *known = candidates->locations.items;
    for (size_t i = 0; i < candidates->locations.count; i++) {
        size_t count = known[i].frame_count;
        const char *other = count ? known[i].frames[count - 1].function : NULL;
        if (other && string_starts_with(name, other) && strchr(".", name[strlen(other)]))
            return true;
    }
    return false;
}

/* Takes the locator's frames. */
static void add_candidate(struct candidates *candidates, clew_location location)
{
    struct vector *frames = candidates->locator.frames;
    location.frames = VECTOR_FREEZE(frames, clew_source_frame, candidates->locations.arena);
    location.frame_count = location.frames ? (uint32_t)frames->count : 0;
    frames->count = 0;
    location.module = candidates->locator.module;
    location.address = candidates->locator.address;
    const char *name =
        location.frame_count ? location.frames[location.frame_count - 1].function : NULL;
    if (candidates->locations.count == 0 || (name && !is_known(candidates, name)))
        VECTOR_PUSH(&candidates->locations, location);
}

static void add_functions_of(struct candidates *candidates, struct unit *unit, uint64_t address)
{
    struct locator *locator = &candidates->locator;
    struct claim claim = ask_unit(locator, unit, address);
    const struct function_index *index =
        unit_functions(claim.unit, SEARCH_EVERYWHERE, locator->work);
    for (const struct range_entry *range = index ? range_map_find(&index->ranges, address) : NULL;
         range && (range = skip_dropped(locator, &index->ranges, range, address));
         range = range_map_next(&index->ranges, range, address)) {
        claim.function = &index->functions[range->value];
        claim.function_address = range->start;
        struct finding finding = push_claim(locator, &claim);
        add_candidate(candidates, (clew_location){.function_address = finding.function_address});
    }
}

static void add_functions(struct candidates *candidates)
{
    struct workspace *work = candidates->locator.work;
    uint64_t address = candidates->locator.address;
    struct dwarf *dwarf = module_dwarf_at(candidates->locator.module, &address, work);
    if (!dwarf)
        return;
    const struct unit_map *maps[] = {dwarf_listed_units(dwarf, work),
                                     dwarf_unlisted_units(dwarf, work)};
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        for (const struct range_entry *range = range_map_find(&maps[i]->ranges, address); range;
             range = range_map_next(&maps[i]->ranges, range, address)) {
            struct unit *unit = unit_map_open(dwarf, maps[i], range, work);
            if (unit)
                add_functions_of(candidates, unit, address);
        }
    }
}

/* lld and mold keep the symbol of a folded function, but take its DIE's address away. */
static void add_if_twin(void *context, const struct symbol *symbol)
{
    struct candidates *candidates = context;
    clew_source_frame frame = {.function = symbol->name, .file = symbol->file};
    if (symbol->kind == SYMBOL_FUNCTION && symbol->address == candidates->symbol.address &&
        symbol->size == candidates->symbol.size && VECTOR_PUSH(candidates->locator.frames, frame))
        add_candidate(candidates, (clew_location){.function_address = symbol->address,
                                                  .missing = CLEW_MISSING_COVERAGE});
}

static void rewrite_frames(const clew_location *location, unsigned flags, struct arena *arena)
{
    clew_source_frame *frames = (clew_source_frame *)location->frames;
    for (size_t i = 0; i < location->frame_count; i++) {
        if (frames[i].function && (flags & CLEW_DEMANGLE))
            frames[i].function = demangle(frames[i].function, arena, demangling_for(flags));
        frames[i].file = map_source_path(frames[i].file, &location->module->options, arena);
    }
}

static bool fill_batch(struct batch *batch, struct locator locator)
{
    struct vector frames = vector_in(&batch->arena);
    struct candidates candidates = {.locator = locator, .locations = vector_in(&batch->arena)};
    candidates.locator.frames = &frames;
    clew_location first = {.address = locator.address};
    locate(&candidates.locator, &first);
    add_candidate(&candidates, first);
    add_functions(&candidates);
    if (module_symbol_at(locator.module, locator.address, locator.work, &candidates.symbol))
        module_each_symbol(locator.module, add_if_twin, &candidates, locator.work);

    batch->items = candidates.locations.items;
    batch->public = (clew_locations){batch->items, candidates.locations.count};
    for (size_t i = 0; i < batch->public.count; i++)
        rewrite_frames(&batch->items[i], locator.flags, &batch->arena);
    return !batch->arena.exhausted;
}

clew_locations *clew_symbolize_folded(clew_module *module, uint64_t address, unsigned flags,
                                      clew_error *error)
{
    struct batch *batch = batch_new(0);
    struct locator locator = {.module = module, .flags = flags, .address = address};
    bool is_filled = false;
    if (batch && batch_pin(batch, module))
        locator.work = module_borrow_workspace(module);
    if (locator.work) {
        is_filled = fill_batch(batch, locator);
        module_return_workspace(module, locator.work);
    }
    if (is_filled && !module->exhausted)
        return &batch->public;
    clew_locations_free(batch ? &batch->public : NULL);
    fail_no_memory(error);
    return NULL;
}
