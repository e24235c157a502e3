#include "dwarf/unit_map.h"

#include "dwarf/lines.h"
#include "dwarf/ranges.h"

struct map_builder {
    struct dwarf *dwarf;
    struct workspace *work;
    struct vector ranges;
    struct vector slots;
};

/* Keeps the ranges past `first_range`, which were added for the next slot. */
static void add_slot(struct map_builder *builder, size_t first_range, uint64_t unit_offset)
{
    struct unit_slot slot = {.offset = unit_offset};
    if (builder->ranges.count > first_range && !VECTOR_PUSH(&builder->slots, slot))
        builder->ranges.count = first_range;
}

/* A damaged set adds nothing, which leaves its unit to be read with the unlisted ones. */
static void read_range_set(struct map_builder *builder, struct cursor *sets)
{
    const uint8_t *start = sets->at;
    uint8_t offset_size;
    struct cursor set = cursor_take(sets, read_initial_length(sets, &offset_size));
    uint16_t version = cursor_u16(&set);
    uint64_t unit_offset = cursor_uint(&set, offset_size);
    size_t address_size = cursor_u8(&set);
    uint8_t selector_size = cursor_u8(&set);
    if (set.failed || version != 2 || selector_size || (address_size != 4 && address_size != 8))
        return;
    size_t header_size = (size_t)(set.at - start);
    cursor_skip(&set, align_up(header_size, 2 * address_size) - header_size);

    /* To the end of the set: dropped code leaves pairs of zeros that look like its last. */
    size_t first_range = builder->ranges.count;
    while (cursor_left(&set) >= 2 * address_size) {
        struct range range = {.start = cursor_uint(&set, address_size)};
        range.end = range.start + cursor_uint(&set, address_size);
        if (dwarf_is_live_code(builder->dwarf, range.start))
            range_map_add(&builder->ranges, range, builder->slots.count);
    }
    add_slot(builder, first_range, unit_offset);
}

static void add_listed(struct map_builder *builder)
{
    struct section *section = &builder->dwarf->sections[DEBUG_ARANGES];
    struct cursor sets = cursor_over(section_whole(section), section->big_endian);
    while (!cursor_at_end(&sets))
        read_range_set(builder, &sets);
}

static void add_ranges_of(struct map_builder *builder, struct unit *unit)
{
    size_t first_range = builder->ranges.count;
    if (unit->code.ranges.class != VALUE_NONE || unit->code.high_pc.class != VALUE_NONE) {
        ranges_collect_to_keep(unit, &unit->code, &builder->ranges, builder->slots.count);
    } else if (unit->lines_offset != NO_OFFSET) {
        /* Some assemblers and old compilers state no ranges, but their lines do. */
        struct unit *kept = unit_at(builder->dwarf, unit->offset, builder->work);
        const struct line_index *lines = kept ? unit_lines(kept, builder->work) : NULL;
        size_t count = lines && !builder->dwarf->is_overdrawn ? lines->ranges.count : 0;
        dwarf_charge(builder->dwarf, DEBUG_LINE, unit->lines_offset, count);
        for (size_t i = 0; i < count; i++) {
            const struct range_entry *sequence = &lines->ranges.entries[i];
            range_map_add(&builder->ranges, (struct range){sequence->start, sequence->end},
                          builder->slots.count);
        }
    }
    add_slot(builder, first_range, unit->offset);
}

static void add_unlisted(struct map_builder *builder)
{
    struct dwarf *dwarf = builder->dwarf;
    struct arena *scratch = &builder->work->scratch;
    const struct unit_map *listed = dwarf_listed_units(dwarf, builder->work);
    struct table is_listed = {0};
    for (size_t i = 0; i < listed->slot_count; i++)
        table_put(&is_listed, listed->slots[i].offset, &listed->slots[i], scratch);

    uint64_t size = dwarf->sections[DEBUG_INFO].size;
    for (uint64_t offset = 0; offset < size; offset = unit_skip(dwarf, offset)) {
        struct unit unit = {.dwarf = dwarf, .offset = offset};
        if (!table_get(&is_listed, offset) && unit_read_header(&unit) &&
            (unit.type == DW_UT_compile || unit.type == DW_UT_skeleton) && unit_read_root(&unit) &&
            unit.type != DW_UT_partial)
            add_ranges_of(builder, &unit);
    }
}

static const struct unit_map *build_once(struct dwarf *dwarf, struct unit_map *map,
                                         void (*add_units)(struct map_builder *),
                                         struct workspace *work)
{
    if (once_begin(&map->once)) {
        struct arena_mark mark = arena_mark(&work->scratch);
        struct map_builder builder = {dwarf, work, vector_in(&work->scratch),
                                      vector_in(&work->scratch)};
        add_units(&builder);
        map->slots = VECTOR_FREEZE(&builder.slots, struct unit_slot, &work->keep);
        if (map->slots) {
            map->slot_count = builder.slots.count;
            /* Of the units that claim a weak function, the linker kept the first one's copy. */
            map->ranges = range_map_build(&builder.ranges, FIRST_ADDED_WINS, work);
        }
        arena_rewind(&work->scratch, mark);
        once_end(&map->once);
    }
    return map;
}

const struct unit_map *dwarf_listed_units(struct dwarf *dwarf, struct workspace *work)
{
    return build_once(dwarf, &dwarf->listed, add_listed, work);
}

const struct unit_map *dwarf_unlisted_units(struct dwarf *dwarf, struct workspace *work)
{
    return build_once(dwarf, &dwarf->unlisted, add_unlisted, work);
}

struct unit *unit_map_open(struct dwarf *dwarf, const struct unit_map *map,
                           const struct range_entry *range, struct workspace *work)
{
    struct unit_slot *slot = &map->slots[range->value];
    struct unit *unit = atomic_load_explicit(&slot->unit, memory_order_acquire);
    if (!unit) {
        unit = unit_at(dwarf, slot->offset, work);
        atomic_store_explicit(&slot->unit, unit, memory_order_release);
    }
    return unit;
}
