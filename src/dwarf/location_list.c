#include "dwarf/location_list.h"

struct location_list location_list_open(struct unit *unit, struct value location)
{
    struct location_list list = {
        .unit = unit,
        .section = unit->encoding.version < 5 ? DEBUG_LOC : DEBUG_LOCLISTS,
        .offset = unit->package_location_lists_offset + location.number,
        .base = unit->base_address,
        .cursor = value_block(unit, location),
    };
    if (location.class == VALUE_BLOCK || location.class == VALUE_NONE || unit->dwarf->is_overdrawn)
        return list;
    if (location.class == VALUE_LIST_INDEX) {
        if (!dwarf_table_entry(unit->dwarf, DEBUG_LOCLISTS, unit->location_lists_base,
                               location.number, unit->encoding.offset_size, &list.offset))
            return list;
        list.offset += unit->location_lists_base;
    }
    list.is_list = true;
    list.cursor = section_cursor(&unit->dwarf->sections[list.section], list.offset);
    return list;
}

enum entry {
    ENTRY_LAST,
    ENTRY_BARE,
    ENTRY_WITH_EXPRESSION,
};

static enum entry read_version_4_bounds(struct location_list *list, struct range *range)
{
    uint8_t size = list->unit->encoding.address_size;
    uint64_t start = cursor_uint(&list->cursor, size);
    uint64_t end = cursor_uint(&list->cursor, size);
    if (start == all_ones(size)) {
        list->base = end;
        return ENTRY_BARE;
    }
    *range = (struct range){list->base + start, list->base + end};
    return start == 0 && end == 0 ? ENTRY_LAST : ENTRY_WITH_EXPRESSION;
}

/* Version 5 took these entries from GNU's split version 4, where a length has four bytes. */
static enum entry read_tagged_bounds(struct location_list *list, struct range *range)
{
    struct unit *unit = list->unit;
    struct cursor *cursor = &list->cursor;
    uint8_t kind = cursor_u8(cursor);
    switch (kind) {
    case DW_LLE_end_of_list:
        return ENTRY_LAST;
    case DW_LLE_base_address:
    case DW_LLE_base_addressx:
        list->base = read_list_address(unit, cursor, kind == DW_LLE_base_addressx);
        return ENTRY_BARE;
    case DW_LLE_offset_pair:
    case DW_LLE_GNU_view_pair:
        range->start = list->base + cursor_uleb(cursor);
        range->end = list->base + cursor_uleb(cursor);
        return kind == DW_LLE_GNU_view_pair ? ENTRY_BARE : ENTRY_WITH_EXPRESSION;
    case DW_LLE_start_end:
    case DW_LLE_startx_endx:
        range->start = read_list_address(unit, cursor, kind == DW_LLE_startx_endx);
        range->end = read_list_address(unit, cursor, kind == DW_LLE_startx_endx);
        return ENTRY_WITH_EXPRESSION;
    case DW_LLE_start_length:
    case DW_LLE_startx_length:
        range->start = read_list_address(unit, cursor, kind == DW_LLE_startx_length);
        range->end =
            range->start + (unit->encoding.version < 5 ? cursor_u32(cursor) : cursor_uleb(cursor));
        return ENTRY_WITH_EXPRESSION;
    case DW_LLE_default_location:
        *range = (struct range){0, UINT64_MAX};
        return ENTRY_WITH_EXPRESSION;
    default:
        list_fail(cursor);
        return ENTRY_LAST;
    }
}

bool location_list_next(struct location_list *list, struct location *next)
{
    struct cursor *cursor = &list->cursor;
    if (!list->is_list) {
        *next = (struct location){{0, UINT64_MAX}, cursor_take(cursor, cursor_left(cursor))};
        return !cursor_at_end(&next->expression);
    }
    struct dwarf *dwarf = list->unit->dwarf;
    struct section *section = &dwarf->sections[list->section];
    bool is_old = list->section == DEBUG_LOC;
    enum entry entry = ENTRY_BARE;
    while (entry == ENTRY_BARE && !cursor->failed) {
        section_top_up(section, cursor);
        entry = is_old && !dwarf->is_split ? read_version_4_bounds(list, &next->range)
                                           : read_tagged_bounds(list, &next->range);
    }
    if (entry == ENTRY_WITH_EXPRESSION && !cursor->failed) {
        uint64_t size = is_old ? cursor_u16(cursor) : cursor_uleb(cursor);
        uint64_t offset = section_offset_of(section, cursor->at);
        next->expression = section_slice(section, offset, size);
        if (cursor->failed || next->expression.failed)
            list_fail(cursor);
        else
            *cursor = section_cursor(section, offset + size);
    }
    if (cursor->failed)
        dwarf_complain(dwarf, list->section, list->offset, "the location list is damaged");
    return entry == ENTRY_WITH_EXPRESSION && !cursor->failed;
}

void location_list_close(const struct location_list *list, uint64_t owner_offset)
{
    if (!list->is_list)
        return;
    struct dwarf *dwarf = list->unit->dwarf;
    uint64_t size =
        section_read_since(&dwarf->sections[list->section], list->offset, &list->cursor);
    dwarf_charge_once(dwarf, list->section, list->offset, size,
                      place_key(list->unit, owner_offset));
}
