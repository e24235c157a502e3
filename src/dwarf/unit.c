#include "dwarf/unit.h"

#include "base/sort.h"
#include "dwarf/die.h"

/* Enough for nearly every root DIE, so that opening a unit need not inflate all of it. */
#define USUAL_ROOT_SIZE (4 * KIB)

static bool reject(const struct unit *unit, const char *what)
{
    dwarf_complain(unit->dwarf, unit->section, unit->offset, what);
    return false;
}

static uint64_t read_unit_end(struct section *info, struct cursor *cursor, uint8_t *offset_size)
{
    uint64_t length = read_initial_length(cursor, offset_size);
    uint64_t start = section_offset_of(info, cursor->at);
    return cursor->failed || length > info->size - start ? NO_OFFSET : start + length;
}

uint64_t unit_skip_in(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset)
{
    struct section *info = &dwarf->sections[section];
    struct cursor cursor = section_cursor(info, offset);
    uint8_t offset_size;
    uint64_t end = read_unit_end(info, &cursor, &offset_size);
    if (end == NO_OFFSET)
        dwarf_complain(dwarf, section, offset, "the unit runs past the end of its section");
    return end;
}

/* A split unit states no bases: its tables start right after their headers. */
static void imply_bases(struct unit *unit)
{
    uint64_t length_size = unit->encoding.offset_size == 8 ? 12 : 4;
    /* llvm-dwp widens this table alone when a package has more than 4 GB of strings. */
    struct cursor strings =
        section_cursor(&unit->dwarf->sections[DEBUG_STR_OFFSETS], unit->string_offsets_base);
    read_initial_length(&strings, &unit->string_offset_size);
    unit->string_offsets_base += unit->string_offset_size == 8 ? 16 : 8;
    unit->range_lists_base = unit->package_range_lists_offset + length_size + 8;
    unit->location_lists_base = unit->package_location_lists_offset + length_size + 8;
}

bool unit_read_header(struct unit *unit)
{
    struct section *info = &unit->dwarf->sections[unit->section];
    struct cursor cursor = section_cursor(info, unit->offset);
    struct encoding *encoding = &unit->encoding;
    unit->end = read_unit_end(info, &cursor, &encoding->offset_size);
    if (unit->end == NO_OFFSET)
        return reject(unit, "the unit runs past the end of its section");
    if (unit->end == section_offset_of(info, cursor.at))
        return false; /* padding */
    uint16_t version = cursor_u16(&cursor);
    if (version < 2 || version > 5)
        return reject(unit, "the unit's DWARF version is not 2 to 5");
    encoding->version = (uint8_t)version;

    uint8_t implied_type = unit->section == DEBUG_TYPES ? DW_UT_type : DW_UT_compile;
    unit->type = version == 5 ? cursor_u8(&cursor) : implied_type;
    if (unit->type < DW_UT_compile || unit->type > DW_UT_split_type)
        return reject(unit, "the unit is of a type that DWARF 5 does not define");
    if (version == 5)
        encoding->address_size = cursor_u8(&cursor);
    unit->abbreviations_offset += cursor_uint(&cursor, encoding->offset_size);
    if (version < 5)
        encoding->address_size = cursor_u8(&cursor);
    if (unit->type == DW_UT_skeleton || unit->type == DW_UT_split_compile)
        unit->split_id = cursor_u64(&cursor);
    if (unit_is_of_a_type(unit)) {
        unit->signature = cursor_u64(&cursor);
        unit->type_offset = unit->offset + cursor_uint(&cursor, encoding->offset_size);
    }
    unit->string_offset_size = encoding->offset_size;
    if (unit->dwarf->is_split && version == 5)
        imply_bases(unit);

    unit->root_offset = section_offset_of(info, cursor.at);
    if (cursor.failed || unit->root_offset > unit->end || encoding->address_size - 1U >= 8)
        return reject(unit, "the unit's header is damaged");
    return true;
}

static void take_root_attribute(struct unit *unit, uint64_t name, struct value value)
{
    switch (name) {
    case DW_AT_language:
        unit->language = (uint16_t)value.number;
        break;
    case DW_AT_comp_dir:
        unit->directory = value;
        break;
    case DW_AT_stmt_list:
        unit->lines_offset = unit->package_lines_offset + value.number;
        break;
    case DW_AT_str_offsets_base:
        unit->string_offsets_base = value.number;
        break;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base:
        unit->addresses_base = value.number;
        break;
    case DW_AT_rnglists_base:
        unit->range_lists_base = value.number;
        break;
    case DW_AT_loclists_base:
        /* gcc 8 and 9 state it in a split unit too, as 0. */
        if (!unit->dwarf->is_split)
            unit->location_lists_base = value.number;
        break;
    case DW_AT_GNU_ranges_base:
        unit->split_ranges_base = value.number;
        break;
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name:
        unit->split_name = value;
        break;
    case DW_AT_GNU_dwo_id:
        unit->split_id = value.number;
        break;
    default:
        take_code_attribute(&unit->code, name, value);
    }
}

static bool read_root_within(struct unit *unit, uint64_t size)
{
    struct section *info = &unit->dwarf->sections[unit->section];
    struct cursor cursor = section_slice(info, unit->root_offset, size);
    uint64_t code = cursor_uleb(&cursor);
    if (code == 0)
        return !cursor.failed;

    struct form_table forms;
    struct abbreviation abbreviation;
    form_table_init(&forms, unit->encoding);
    const struct abbreviation *known =
        unit->abbreviations ? abbreviation_for(unit->abbreviations, code) : NULL;
    if (known)
        abbreviation = *known;
    else if (!abbreviation_find(unit->dwarf, unit->abbreviations_offset, &forms, code,
                                &abbreviation))
        return false;
    /* Before version 5 only the tag tells. */
    if (abbreviation.tag == DW_TAG_partial_unit)
        unit->type = DW_UT_partial;
    struct attributes attributes = attributes_of(&abbreviation, &forms, cursor);
    for (struct attribute next; attributes_next(&attributes, &next);)
        take_root_attribute(unit, next.name, next.value);
    return !attributes.values.failed;
}

bool unit_read_root(struct unit *unit)
{
    uint64_t size = unit->end - unit->root_offset;
    unit->lines_offset = NO_OFFSET;
    if (size == 0)
        return true;
    if (!read_root_within(unit, min_u64(size, USUAL_ROOT_SIZE)) && !read_root_within(unit, size))
        return reject(unit, "the unit's first DIE is damaged");
    if (unit->skeleton)
        unit->base_address = unit->skeleton->base_address;
    else
        value_address(unit, unit->code.low_pc, &unit->base_address);
    return true;
}

struct unit *unit_at(struct dwarf *dwarf, uint64_t offset, struct workspace *work)
{
    struct unit *unit = dwarf_shared_entry(dwarf, &dwarf->units, offset, sizeof *unit, work);
    if (unit && once_begin(&unit->open_once)) {
        unit->dwarf = dwarf;
        unit->offset = offset;
        unit->is_valid = unit_read_header(unit) && unit_load(unit, work) && unit_read_root(unit);
        once_end(&unit->open_once);
    }
    return unit && unit->is_valid ? unit : NULL;
}

/* Headers are walked no further than they must be, since each may have to be inflated or paged in.
 */
static bool walk_one_more(struct dwarf *dwarf, struct workspace *work)
{
    dwarf->unit_starts.arena = &work->keep;
    if (dwarf->walked >= dwarf->sections[DEBUG_INFO].size ||
        !VECTOR_PUSH(&dwarf->unit_starts, dwarf->walked))
        return false;
    dwarf->walked = unit_skip(dwarf, dwarf->walked);
    return true;
}

uint64_t unit_start(struct dwarf *dwarf, size_t index, struct workspace *work)
{
    const struct vector *starts = &dwarf->unit_starts;
    lock_acquire(&dwarf->walk_lock);
    while (starts->count <= index && walk_one_more(dwarf, work))
        continue;
    uint64_t start = index < starts->count ? ((const uint64_t *)starts->items)[index] : NO_OFFSET;
    lock_release(&dwarf->walk_lock);
    return start;
}

struct unit *unit_around(struct dwarf *dwarf, uint64_t offset, struct workspace *work)
{
    if (offset >= dwarf->sections[DEBUG_INFO].size)
        return NULL;
    lock_acquire(&dwarf->walk_lock);
    while (dwarf->walked <= offset && walk_one_more(dwarf, work))
        continue;
    const uint64_t *starts = dwarf->unit_starts.items;
    uint64_t start =
        dwarf->walked > offset
            ? starts[count_at_most(starts, dwarf->unit_starts.count, sizeof *starts, offset) - 1]
            : NO_OFFSET;
    lock_release(&dwarf->walk_lock);
    return start == NO_OFFSET ? NULL : unit_at(dwarf, start, work);
}

bool unit_load(struct unit *unit, struct workspace *work)
{
    if (once_begin(&unit->abbreviations_once)) {
        struct dwarf *dwarf = unit->dwarf;
        struct span ready = section_prefix(&dwarf->sections[unit->section], unit->end);
        unit->section_start = ready.data;
        unit->big_endian = dwarf->sections[unit->section].big_endian;
        if (ready.size >= unit->end)
            unit->abbreviations =
                abbreviation_table_at(dwarf, unit->abbreviations_offset, unit->encoding, work);
        else
            reject(unit, "the unit is cut short");
        once_end(&unit->abbreviations_once);
    }
    return unit->abbreviations != NULL;
}

bool unit_language_mangles(const struct unit *unit)
{
    switch (unit->language) {
    case DW_LANG_C_plus_plus:
    case DW_LANG_C_plus_plus_03:
    case DW_LANG_C_plus_plus_11:
    case DW_LANG_C_plus_plus_14:
    case DW_LANG_C_plus_plus_17:
    case DW_LANG_C_plus_plus_20:
    case DW_LANG_C_plus_plus_23:
    case DW_LANG_ObjC_plus_plus:
    case DW_LANG_HIP:
    case DW_LANG_SYCL:
    case DW_LANG_D:
    case DW_LANG_Rust:
        return true;
    default:
        return false;
    }
}
