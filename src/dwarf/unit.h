/* Units. Opening one reads its header and root DIE; the rest waits for a reader. */
#pragma once

#include "dwarf/abbreviation.h"

#define NO_OFFSET UINT64_MAX

/* Where a DIE's code is, as its attributes say. dwarf/ranges.h reads it. */
struct code_attributes {
    struct value low_pc;
    struct value high_pc;
    struct value ranges;
};

/* Which DIE is whose child. dwarf/families.h reads it. */
struct families {
    const struct sibling_run *runs;
    size_t count;
};

struct unit {
    struct dwarf *dwarf;
    enum dwarf_section section; /* DEBUG_INFO, or DEBUG_TYPES for version 4's type units */
    uint64_t offset;
    uint64_t end;
    uint64_t root_offset;
    uint64_t abbreviations_offset;
    struct encoding encoding;
    uint8_t type; /* DW_UT_* */
    uint16_t language;
    uint8_t string_offset_size;

    uint64_t string_offsets_base;
    uint64_t addresses_base;
    uint64_t range_lists_base;
    uint64_t location_lists_base;
    uint64_t base_address;
    uint64_t lines_offset; /* or NO_OFFSET */
    struct code_attributes code;
    struct value directory;

    uint64_t signature; /* of a type unit */
    uint64_t type_offset;

    /* Split DWARF. A skeleton names its split unit, which takes addresses and lines from it. */
    struct value split_name;
    uint64_t split_id;
    uint64_t split_ranges_base; /* GNU's version 4 keeps its ranges with the skeleton */
    uint64_t package_range_lists_offset;
    uint64_t package_location_lists_offset;
    uint64_t package_lines_offset;
    struct unit *skeleton;
    struct once split_once;
    struct unit *split;

    struct once open_once;
    bool is_valid;
    struct once abbreviations_once;
    const struct abbreviation_table *abbreviations;
    const uint8_t *section_start; /* once it is loaded; each DIE would look these two up */
    bool big_endian;
    struct once functions_once[2];
    const struct function_index *functions[2];
    struct once files_once;
    struct line_header *line_header;
    struct once lines_once;
    const struct line_index *lines;
    struct once families_once;
    struct families families;
};

/* The unit whose header is at `offset`, or NULL if it is damaged. */
struct unit *unit_at(struct dwarf *dwarf, uint64_t offset, struct workspace *work);

/* The offset of unit `index` of .debug_info; NO_OFFSET past the last. */
uint64_t unit_start(struct dwarf *dwarf, size_t index, struct workspace *work);

/* The unit that holds the DIE at `offset`, or NULL. */
struct unit *unit_around(struct dwarf *dwarf, uint64_t offset, struct workspace *work);

/* Where the unit after the one at `offset` starts; NO_OFFSET if that one's length is damaged. */
uint64_t unit_skip_in(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset);

static inline uint64_t unit_skip(struct dwarf *dwarf, uint64_t offset)
{
    return unit_skip_in(dwarf, DEBUG_INFO, offset);
}

/* Reads the header of `unit`, whose place is set, and then its root DIE. */
bool unit_read_header(struct unit *unit);
bool unit_read_root(struct unit *unit);

/* Makes the unit's DIEs readable. False if they cannot be. */
bool unit_load(struct unit *unit, struct workspace *work);

/* The unit that has the addresses and lines for this one. */
static inline struct unit *unit_home(struct unit *unit)
{
    return unit->skeleton ? unit->skeleton : unit;
}

static inline bool unit_is_skeleton(const struct unit *unit)
{
    return unit->split_name.class != VALUE_NONE && !unit->dwarf->is_split;
}

static inline bool unit_is_of_a_type(const struct unit *unit)
{
    return unit->type == DW_UT_type || unit->type == DW_UT_split_type;
}

/* Whether a function's plain name leaves out scope that its symbol has. */
bool unit_language_mangles(const struct unit *unit);

/* A loaded unit's DIEs, from the one at `offset` to the end. */
static inline struct cursor unit_cursor(const struct unit *unit, uint64_t offset)
{
    struct cursor cursor = {unit->section_start, unit->section_start + unit->end, unit->big_endian,
                            false};
    cursor_skip(&cursor, offset);
    return cursor;
}

static inline uint64_t unit_offset_of(const struct unit *unit, const uint8_t *byte)
{
    return byte ? (uint64_t)(byte - unit->section_start) : 0;
}
