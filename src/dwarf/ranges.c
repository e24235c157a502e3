#include "dwarf/ranges.h"

#include "dwarf/die.h"

struct collector {
    struct unit *unit;
    struct vector *entries;
    size_t value;
    uint64_t base;
    bool base_is_dropped;
    uint64_t payer; /* 0 for an index, which reads each list once */
};

static bool is_live(const struct collector *collector, uint64_t address)
{
    return dwarf_is_live_code(unit_home(collector->unit)->dwarf, address);
}

static void add(const struct collector *collector, uint64_t start, uint64_t end)
{
    struct unit *unit = collector->unit;
    if (start > end && is_live(collector, start))
        dwarf_forgive(unit->dwarf, unit->section, unit->offset,
                      "a range of the unit ends before it starts");
    if (start < end && is_live(collector, start))
        range_map_add(collector->entries, (struct range){start, end}, collector->value);
}

/* Linkers give dropped code the address 0, 1 or all ones. A base of 0 is also how lists ask for
 * absolute addresses, so it stands, and `add` checks each sum. */
static void set_base(struct collector *collector, uint64_t base)
{
    collector->base = base;
    collector->base_is_dropped = base >= all_ones(collector->unit->encoding.address_size) - 1;
}

static void add_relative(const struct collector *collector, uint64_t start, uint64_t end)
{
    if (!collector->base_is_dropped)
        add(collector, collector->base + start, collector->base + end);
}

static void end_list(const struct collector *collector, struct dwarf *dwarf, enum dwarf_section id,
                     uint64_t offset, struct cursor cursor)
{
    uint64_t size = section_read_since(&dwarf->sections[id], offset, &cursor);
    if (collector->payer)
        dwarf_charge_once(dwarf, id, offset, size, collector->payer);
    else
        dwarf_charge(dwarf, id, offset, size);
    if (cursor.failed)
        dwarf_complain(dwarf, id, offset, "the range list is damaged");
}

static void collect_version_4_list(struct collector *collector, uint64_t offset)
{
    struct unit *unit = collector->unit;
    struct dwarf *dwarf = unit_home(unit)->dwarf;
    struct section *section = &dwarf->sections[DEBUG_RANGES];
    size_t size = unit->encoding.address_size;
    offset += unit->skeleton ? unit->skeleton->split_ranges_base : 0;
    struct cursor cursor = section_cursor(section, offset);
    for (;; section_top_up(section, &cursor)) {
        uint64_t start = cursor_uint(&cursor, size);
        uint64_t end = cursor_uint(&cursor, size);
        if (cursor.failed || (start == 0 && end == 0))
            break;
        if (start == all_ones((unsigned)size))
            set_base(collector, end);
        else
            add_relative(collector, start, end);
    }
    end_list(collector, dwarf, DEBUG_RANGES, offset, cursor);
}

static void collect_version_5_list(struct collector *collector, uint64_t offset)
{
    struct unit *unit = collector->unit;
    struct section *section = &unit->dwarf->sections[DEBUG_RNGLISTS];
    struct cursor cursor = section_cursor(section, offset);
    for (uint8_t kind; (kind = cursor_u8(&cursor)) != DW_RLE_end_of_list;) {
        uint64_t start;
        switch (kind) {
        case DW_RLE_offset_pair:
            start = cursor_uleb(&cursor);
            add_relative(collector, start, cursor_uleb(&cursor));
            break;
        case DW_RLE_base_address:
        case DW_RLE_base_addressx:
            set_base(collector, read_list_address(unit, &cursor, kind == DW_RLE_base_addressx));
            break;
        case DW_RLE_start_end:
        case DW_RLE_startx_endx:
            start = read_list_address(unit, &cursor, kind == DW_RLE_startx_endx);
            add(collector, start, read_list_address(unit, &cursor, kind == DW_RLE_startx_endx));
            break;
        case DW_RLE_start_length:
        case DW_RLE_startx_length:
            start = read_list_address(unit, &cursor, kind == DW_RLE_startx_length);
            add(collector, start, start + cursor_uleb(&cursor));
            break;
        default:
            list_fail(&cursor);
        }
        section_top_up(section, &cursor);
    }
    end_list(collector, unit->dwarf, DEBUG_RNGLISTS, offset, cursor);
}

static void collect_list(struct collector *collector, struct value list)
{
    struct unit *unit = collector->unit;
    uint64_t offset;
    if (unit_home(unit)->dwarf->is_split) /* read without its program, which has the addresses */
        return;
    if (unit->dwarf->is_overdrawn || unit_home(unit)->dwarf->is_overdrawn)
        return;
    set_base(collector, unit->base_address);
    if (unit->encoding.version < 5)
        collect_version_4_list(collector, list.number);
    else if (list.class != VALUE_LIST_INDEX)
        collect_version_5_list(collector, unit->package_range_lists_offset + list.number);
    else if (dwarf_table_entry(unit->dwarf, DEBUG_RNGLISTS, unit->range_lists_base, list.number,
                               unit->encoding.offset_size, &offset))
        collect_version_5_list(collector, unit->range_lists_base + offset);
}

static ALWAYS_INLINE void collect(struct collector collector, const struct code_attributes *code)
{
    struct unit *unit = collector.unit;
    uint64_t start;
    uint64_t end;
    if (code->ranges.class != VALUE_NONE) {
        collect_list(&collector, code->ranges);
    } else if (code->high_pc.class != VALUE_NONE && value_address(unit, code->low_pc, &start)) {
        if (!value_address(unit, code->high_pc, &end))
            end = start + code->high_pc.number;
        add(&collector, start, end);
    }
}

void ranges_collect(struct unit *unit, uint64_t die_offset, const struct code_attributes *code,
                    struct vector *entries)
{
    collect(
        (struct collector){.unit = unit, .entries = entries, .payer = place_key(unit, die_offset)},
        code);
}

void ranges_collect_to_keep(struct unit *unit, const struct code_attributes *code,
                            struct vector *entries, size_t value)
{
    collect((struct collector){.unit = unit, .entries = entries, .value = value}, code);
}
