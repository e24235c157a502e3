#include "symbolize/agenda.h"

#include "base/sort.h"
#include "symbolize/remembered.h"

#define SIGHTING_BITS 12

/* As a count of frames. `function_address` is then the index of an earlier location. */
#define REPEAT_MARK UINT32_MAX

static void add(struct agenda *agenda, const struct batch *batch, size_t index)
{
    agenda->lookups[agenda->count++] = (struct lookup){batch->items[index].address, index};
}

static bool add_unless_remembered(struct agenda *agenda, struct batch *batch, unsigned flags)
{
    const clew_module *pinned = NULL;
    for (size_t i = 0; i < batch->public.count; i++) {
        clew_module *module = batch->items[i].module;
        if (!module)
            continue;
        if (!recall(&batch->items[i], flags)) {
            add(agenda, batch, i);
        } else if (module != pinned) {
            if (module->exhausted || !batch_pin(batch, module))
                return false;
            pinned = module;
        }
    }
    return true;
}

/* Many stacks in one batch are mostly the same few addresses, which are not worth sorting. */
static bool add_unless_just_seen(struct agenda *agenda, struct batch *batch, struct arena *scratch)
{
    struct lookup *sightings = ARENA_ARRAY(scratch, struct lookup, 1 << SIGHTING_BITS);
    clew_location *items = batch->items;
    for (size_t i = 0; sightings && i < batch->public.count; i++) {
        if (!items[i].module)
            continue;
        uint64_t key = hash_word((uintptr_t)items[i].module, items[i].address) | 1;
        struct lookup *seen = &sightings[key >> (64 - SIGHTING_BITS)];
        if (seen->key == key && items[seen->index].module == items[i].module &&
            items[seen->index].address == items[i].address) {
            items[i].frame_count = REPEAT_MARK;
            items[i].function_address = seen->index;
            agenda->has_repeats = true;
        } else {
            *seen = (struct lookup){key, i};
            add(agenda, batch, i);
        }
    }
    return sightings != NULL;
}

static bool put_in_order(struct agenda *agenda, const struct batch *batch)
{
    struct lookup *lookups = agenda->lookups;
    bool has_one_module = true;
    for (size_t i = 1; i < agenda->count; i++)
        has_one_module &=
            batch->items[lookups[i].index].module == batch->items[lookups->index].module;
    struct arena sorting = {0};
    bool is_sorted = sort_by_key(lookups, agenda->count, sizeof *lookups, &sorting);
    for (size_t i = 0; !has_one_module && i < agenda->count; i++)
        lookups[i].key = (uintptr_t)batch->items[lookups[i].index].module;
    is_sorted &= has_one_module || sort_by_key(lookups, agenda->count, sizeof *lookups, &sorting);
    arena_release(&sorting);
    return is_sorted;
}

bool agenda_make(struct agenda *agenda, struct batch *batch, unsigned flags, struct arena *scratch)
{
    size_t count = batch->public.count;
    *agenda = (struct agenda){.lookups = arena_alloc(scratch, count * sizeof *agenda->lookups)};
    return agenda->lookups &&
           (count <= LARGEST_STACK ? add_unless_remembered(agenda, batch, flags)
                                   : add_unless_just_seen(agenda, batch, scratch)) &&
           put_in_order(agenda, batch);
}

void agenda_copy_repeats(const struct agenda *agenda, struct batch *batch)
{
    for (size_t i = 0; agenda->has_repeats && i < batch->public.count; i++) {
        if (batch->items[i].frame_count == REPEAT_MARK)
            batch->items[i] = batch->items[batch->items[i].function_address];
    }
}
