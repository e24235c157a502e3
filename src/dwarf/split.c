#include "dwarf/split.h"

/* Where one unit's parts start in the sections of a package. All 0 in a .dwo. */
struct contributions {
    uint64_t info;
    uint64_t abbreviations;
    uint64_t string_offsets;
    uint64_t range_lists;
};

/* Returns the id's row, counted from 1, or 0. The probing is that of DWARF 5, section 7.3.5.3. */
static uint32_t find_row(struct cursor ids, struct cursor rows, uint32_t slot_count, uint64_t id)
{
    uint64_t step = id >> 32 | 1;
    for (uint64_t tried = 0, slot = id; tried < slot_count; tried++, slot += step) {
        slot &= slot_count - 1;
        struct cursor id_at = cursor_at(cursor_rest(&ids), 8 * slot, ids.big_endian);
        struct cursor row_at = cursor_at(cursor_rest(&rows), 4 * slot, rows.big_endian);
        uint32_t row = cursor_u32(&row_at);
        if (row == 0 || cursor_u64(&id_at) == id)
            return row;
    }
    return 0;
}

static bool find_in_package(struct dwarf *file, uint64_t id, struct contributions *found)
{
    struct section *section = &file->sections[DEBUG_CU_INDEX];
    struct cursor index = cursor_over(section_whole(section), section->big_endian);
    bool is_gnu = cursor_u32(&index) == 2;
    uint32_t column_count = cursor_u32(&index);
    cursor_skip(&index, 4); /* unit count */
    uint32_t slot_count = cursor_u32(&index);
    struct cursor ids = cursor_take(&index, 8 * (uint64_t)slot_count);
    struct cursor rows = cursor_take(&index, 4 * (uint64_t)slot_count);
    struct cursor columns = cursor_take(&index, 4 * (uint64_t)column_count);
    uint32_t row = find_row(ids, rows, slot_count, id);
    if (row)
        cursor_skip(&index, 4 * (uint64_t)column_count * (row - 1));
    while (row && !cursor_at_end(&columns)) {
        uint32_t column = cursor_u32(&columns);
        uint32_t offset = cursor_u32(&index);
        if (column == DW_SECT_INFO)
            found->info = offset;
        else if (column == DW_SECT_ABBREV)
            found->abbreviations = offset;
        else if (column == DW_SECT_STR_OFFSETS)
            found->string_offsets = offset;
        else if (column == DW_SECT_RNGLISTS && !is_gnu)
            found->range_lists = offset;
    }
    if (index.failed)
        dwarf_complain(file, DEBUG_CU_INDEX, 0, "the package's index is cut short");
    return row && !index.failed;
}

static struct unit *open_if_wanted(struct dwarf *file, const struct contributions *starts,
                                   struct unit *skeleton, struct workspace *work)
{
    struct unit unit = {
        .dwarf = file,
        .offset = starts->info,
        .abbreviations_offset = starts->abbreviations,
        .string_offsets_base = starts->string_offsets,
        .package_range_lists_offset = starts->range_lists,
        .skeleton = skeleton,
    };
    if (!unit_read_header(&unit) || unit.type == DW_UT_split_type)
        return NULL;
    if (unit.encoding.version == 5) {
        /* A split unit states no bases: its tables start right after their headers. */
        uint64_t length_size = unit.encoding.offset_size == 8 ? 12 : 4;
        unit.string_offsets_base += length_size + 4;
        unit.range_lists_base = starts->range_lists + length_size + 8;
    }
    if (!unit_read_root(&unit) || unit.split_id != skeleton->split_id)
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
    struct contributions starts = {0};
    if (file->sections[DEBUG_CU_INDEX].size)
        return find_in_package(file, skeleton->split_id, &starts)
                   ? open_if_wanted(file, &starts, skeleton, work)
                   : NULL;
    for (; starts.info < file->sections[DEBUG_INFO].size;
         starts.info = unit_skip(file, starts.info)) {
        struct unit *unit = open_if_wanted(file, &starts, skeleton, work);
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
