#include "dwarf/split.h"

/* A .debug_cu_index or .debug_tu_index. */
struct package_index {
    struct dwarf *file;
    enum dwarf_section section;
    bool is_gnu;
    uint32_t unit_count;
    uint32_t slot_count;
    struct cursor ids;
    struct cursor rows;
    struct cursor columns;
    struct cursor offsets;
};

static struct package_index open_index(struct dwarf *file, enum dwarf_section id)
{
    struct section *section = &file->sections[id];
    struct cursor cursor = cursor_over(section_whole(section), section->big_endian);
    struct package_index index = {.file = file, .section = id, .is_gnu = cursor_u32(&cursor) == 2};
    uint32_t column_count = cursor_u32(&cursor);
    uint32_t unit_count = cursor_u32(&cursor);
    index.slot_count = cursor_u32(&cursor);
    index.ids = cursor_take(&cursor, 8 * (uint64_t)index.slot_count);
    index.rows = cursor_take(&cursor, 4 * (uint64_t)index.slot_count);
    index.columns = cursor_take(&cursor, 4 * (uint64_t)column_count);
    index.offsets = cursor;
    index.unit_count = (uint32_t)min_u64(unit_count, cursor_left(&index.rows) / 4);
    if (cursor.failed)
        dwarf_complain(file, id, 0, "the package's index is cut short");
    return index;
}

/* Returns the id's row, counted from 1, or 0. The probing is that of DWARF 5, section 7.3.5.3. */
static uint32_t find_row(const struct package_index *index, uint64_t id)
{
    uint64_t step = id >> 32 | 1;
    for (uint64_t tried = 0, slot = id; tried < index->slot_count; tried++, slot += step) {
        slot &= index->slot_count - 1;
        struct cursor id_at = cursor_at(cursor_rest(&index->ids), 8 * slot, index->ids.big_endian);
        struct cursor row_at =
            cursor_at(cursor_rest(&index->rows), 4 * slot, index->rows.big_endian);
        uint32_t row = cursor_u32(&row_at);
        if (row == 0 || cursor_u64(&id_at) == id)
            return row;
    }
    return 0;
}

/* Tells the unit where its parts start in the package's sections. */
static bool place_in_package(struct package_index index, uint32_t row, struct unit *unit)
{
    if (row == 0)
        return false;
    cursor_skip(&index.offsets, cursor_left(&index.columns) * (uint64_t)(row - 1));
    while (!cursor_at_end(&index.columns)) {
        uint32_t column = cursor_u32(&index.columns);
        uint32_t offset = cursor_u32(&index.offsets);
        if (column == DW_SECT_TYPES && index.section == DEBUG_TU_INDEX)
            unit->section = DEBUG_TYPES;
        if (column == (unit->section == DEBUG_TYPES ? DW_SECT_TYPES : DW_SECT_INFO))
            unit->offset = offset;
        else if (column == DW_SECT_ABBREV)
            unit->abbreviations_offset = offset;
        else if (column == DW_SECT_LINE)
            unit->package_lines_offset = offset;
        else if (column == DW_SECT_LOCLISTS)
            unit->package_location_lists_offset = offset;
        else if (column == DW_SECT_STR_OFFSETS)
            unit->string_offsets_base = offset;
        else if (column == DW_SECT_RNGLISTS && !index.is_gnu)
            unit->package_range_lists_offset = offset;
    }
    if (index.offsets.failed)
        dwarf_complain(index.file, index.section, 0, "the package's index is cut short");
    return !index.offsets.failed;
}

void package_list_units(struct dwarf *file, enum dwarf_section section, struct vector *units,
                        struct workspace *work)
{
    struct package_index index = open_index(file, section);
    for (uint32_t row = 1; row <= index.unit_count; row++) {
        struct unit unit = {.dwarf = file};
        if (!place_in_package(index, row, &unit) || !unit_read_header(&unit) ||
            !unit_read_root(&unit))
            continue;
        void *kept = arena_copy(&work->keep, &unit, sizeof unit);
        if (kept)
            VECTOR_PUSH(units, kept);
    }
}

static struct unit *open_if_wanted(struct unit unit, struct workspace *work)
{
    if (!unit_read_header(&unit) || unit_is_of_a_type(&unit) || !unit_read_root(&unit) ||
        unit.split_id != unit.skeleton->split_id)
        return NULL;
    return arena_copy(&work->keep, &unit, sizeof unit);
}

/* gcc before 11 left a split unit's range lists with the skeleton in version 5 too. */
static void borrow_range_lists(struct unit *unit)
{
    struct section *own = &unit->dwarf->sections[DEBUG_RNGLISTS];
    struct section *shared = &unit->skeleton->dwarf->sections[DEBUG_RNGLISTS];
    if (own->size || !unit->skeleton->range_lists_base)
        return;
    section_init(own, shared->name, section_whole(shared), shared->big_endian);
    unit->range_lists_base = unit->skeleton->range_lists_base;
}

struct unit *split_unit_in(struct dwarf *file, struct unit *skeleton, struct workspace *work)
{
    struct unit place = {.dwarf = file, .skeleton = skeleton};
    if (file->sections[DEBUG_CU_INDEX].size) {
        struct package_index index = open_index(file, DEBUG_CU_INDEX);
        uint32_t row = find_row(&index, skeleton->split_id);
        return place_in_package(index, row, &place) ? open_if_wanted(place, work) : NULL;
    }
    for (; place.offset < file->sections[DEBUG_INFO].size;
         place.offset = unit_skip(file, place.offset)) {
        struct unit *unit = open_if_wanted(place, work);
        if (unit) {
            borrow_range_lists(unit);
            return unit;
        }
    }
    return NULL;
}

struct unit *unit_with_dies(struct unit *unit, struct workspace *work)
{
    if (!unit_is_skeleton(unit))
        return unit;
    if (once_begin(&unit->split_once)) {
        unit->split = unit->dwarf->links->split_unit(unit, work);
        once_end(&unit->split_once);
    }
    return unit->split ? unit->split : unit;
}
