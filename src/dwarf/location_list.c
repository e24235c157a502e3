#include "dwarf/location_list.h"

static bool find_indexed_list(struct unit *unit, uint64_t index, struct workspace *work,
                              uint64_t *offset)
{
    /* A split unit states no base: its table starts right after the section's header. */
    uint64_t base = unit->encoding.offset_size == 8 ? 20 : 12;
    struct die root;
    if (!unit->skeleton && die_at(unit, unit->root_offset, work, &root))
        base = die_attribute(&root, DW_AT_loclists_base).number;
    bool is_found = dwarf_table_entry(unit->dwarf, DEBUG_LOCLISTS, base, index,
                                      unit->encoding.offset_size, offset);
    *offset += base;
    return is_found;
}

struct location_list location_list_open(struct unit *unit, struct value location,
                                        struct workspace *work)
{
    struct location_list list = {.unit = unit, .cursor = value_block(unit, location)};
    struct section *sections = unit->dwarf->sections;
    /* A unit does not keep where its lists start in a package, so those are not read. */
    if (location.class == VALUE_BLOCK || location.class == VALUE_NONE ||
        sections[DEBUG_CU_INDEX].size)
        return list;
    uint64_t offset = location.number;
    if (location.class == VALUE_LIST_INDEX &&
        !find_indexed_list(unit, location.number, work, &offset))
        return list;
    list.section = &sections[unit->encoding.version < 5 ? DEBUG_LOC : DEBUG_LOCLISTS];
    list.cursor = section_cursor(list.section, offset);
    return list;
}

enum entry {
    ENTRY_LAST,
    ENTRY_BARE,
    ENTRY_WITH_EXPRESSION,
};

static enum entry skip_version_4_bounds(struct cursor *cursor, uint8_t address_size)
{
    const uint64_t sets_base = all_ones(address_size);
    uint64_t start = cursor_uint(cursor, address_size);
    uint64_t end = cursor_uint(cursor, address_size);
    if (start == 0 && end == 0)
        return ENTRY_LAST;
    return start == sets_base ? ENTRY_BARE : ENTRY_WITH_EXPRESSION;
}

/* Version 5 took these entries from GNU's split version 4, where a length has four bytes. */
static enum entry skip_tagged_bounds(struct cursor *cursor, struct encoding encoding)
{
    uint8_t kind = cursor_u8(cursor);
    switch (kind) {
    case DW_LLE_base_addressx:
        cursor_uleb(cursor);
        return ENTRY_BARE;
    case DW_LLE_base_address:
        cursor_skip(cursor, encoding.address_size);
        return ENTRY_BARE;
    case DW_LLE_startx_endx:
    case DW_LLE_startx_length:
    case DW_LLE_offset_pair:
    case DW_LLE_GNU_view_pair:
        cursor_uleb(cursor);
        if (kind == DW_LLE_startx_length && encoding.version < 5)
            cursor_u32(cursor);
        else
            cursor_uleb(cursor);
        return kind == DW_LLE_GNU_view_pair ? ENTRY_BARE : ENTRY_WITH_EXPRESSION;
    case DW_LLE_start_end:
        cursor_skip(cursor, 2 * encoding.address_size);
        return ENTRY_WITH_EXPRESSION;
    case DW_LLE_start_length:
        cursor_skip(cursor, encoding.address_size);
        cursor_uleb(cursor);
        return ENTRY_WITH_EXPRESSION;
    case DW_LLE_default_location:
        return ENTRY_WITH_EXPRESSION;
    default:
        return ENTRY_LAST;
    }
}

bool location_list_next(struct location_list *list, struct cursor *expression)
{
    struct cursor *cursor = &list->cursor;
    if (!list->section) {
        *expression = cursor_take(cursor, cursor_left(cursor));
        return !cursor_at_end(expression);
    }
    struct encoding encoding = list->unit->encoding;
    enum entry entry = ENTRY_BARE;
    while (entry == ENTRY_BARE && !cursor->failed) {
        section_top_up(list->section, cursor);
        entry = encoding.version < 5 && !list->unit->skeleton
                    ? skip_version_4_bounds(cursor, encoding.address_size)
                    : skip_tagged_bounds(cursor, encoding);
    }
    if (entry != ENTRY_WITH_EXPRESSION)
        return false;
    uint64_t size = encoding.version < 5 ? cursor_u16(cursor) : cursor_uleb(cursor);
    uint64_t offset = section_offset_of(list->section, cursor->at);
    *expression = section_slice(list->section, offset, size);
    if (cursor->failed || expression->failed)
        return false;
    *cursor = section_cursor(list->section, offset + size);
    return true;
}
