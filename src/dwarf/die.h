/* DIEs and their attributes. A DIE is a small value that points into its unit. */
#pragma once

#include "dwarf/unit.h"

struct die {
    struct unit *unit; /* loaded */
    const struct abbreviation *abbreviation;
    uint64_t offset;
    const uint8_t *values;
};

/* The DIE at an offset of its section that lies in `unit`. */
static ALWAYS_INLINE bool loaded_die_at(struct unit *unit, uint64_t offset, struct die *die)
{
    struct cursor cursor = unit_cursor(unit, offset);
    uint64_t code = cursor_uleb(&cursor);
    *die = (struct die){unit, abbreviation_for(unit->abbreviations, code), offset, cursor.at};
    if (LIKELY(offset >= unit->root_offset && die->abbreviation))
        return true;
    dwarf_complain(unit->dwarf, unit->section, offset, "no DIE starts where one is referred to");
    return false;
}

/* The same, for a unit that may have to be loaded. */
bool die_at(struct unit *unit, uint64_t offset, struct workspace *work, struct die *die);

struct attribute {
    uint64_t name;
    uint64_t form;
    struct value value;
};

/* A DIE's attributes in order. At the end `values` is past the DIE, or has failed. */
struct attributes {
    struct cursor specs;
    struct cursor values;
    const struct form_table *forms;
};

static ALWAYS_INLINE struct attributes attributes_of(const struct abbreviation *abbreviation,
                                                     const struct form_table *forms,
                                                     struct cursor values)
{
    return (struct attributes){abbreviation_specs(abbreviation), values, forms};
}

static ALWAYS_INLINE struct attributes die_attributes(const struct die *die)
{
    const struct unit *unit = die->unit;
    struct cursor values = {die->values, unit->section_start + unit->end, unit->big_endian, false};
    return attributes_of(die->abbreviation, &unit->abbreviations->forms, values);
}

static ALWAYS_INLINE bool attributes_next(struct attributes *attributes, struct attribute *next)
{
    struct attribute_spec spec;
    if (!read_attribute_spec(&attributes->specs, &spec))
        return false;
    struct form form = form_lookup(attributes->forms, spec.form);
    next->name = spec.name;
    struct cursor ahead = attributes->values;
    next->form = UNLIKELY(spec.form == DW_FORM_indirect) ? cursor_uleb(&ahead) : spec.form;
    next->value = form_read(&attributes->values, form, attributes->forms);
    if (form.layout == 0)
        next->value.number = (uint64_t)spec.constant;
    return !attributes->values.failed;
}

static ALWAYS_INLINE void take_code_attribute(struct code_attributes *code, uint64_t name,
                                              struct value value)
{
    if (name == DW_AT_low_pc)
        code->low_pc = value;
    else if (name == DW_AT_high_pc)
        code->high_pc = value;
    else if (name == DW_AT_ranges)
        code->ranges = value;
}

struct code_attributes die_code_attributes(const struct die *die);

/* The DIE's own attribute of that name; of class VALUE_NONE if it has none. */
struct value die_attribute(const struct die *die, uint64_t name);

/* For value_string. A whole value would be passed through memory, which stalls the CPU. */
const char *stored_string(struct unit *unit, enum value_class class, uint64_t number,
                          struct workspace *work);

/* What values of `unit` mean. Each fails on a value of another class, and on damage. */
static ALWAYS_INLINE const char *value_string(struct unit *unit, struct value value,
                                              struct workspace *work)
{
    return value.class == VALUE_STRING ? (const char *)value.data
                                       : stored_string(unit, value.class, value.number, work);
}

bool value_address(struct unit *unit, struct value value, uint64_t *address);
bool value_die(struct unit *unit, struct value value, struct workspace *work, struct die *die);

/* The bytes of a block, such as an expression; none for a value of another class. */
static inline struct cursor value_block(const struct unit *unit, struct value value)
{
    struct span bytes = {value.class == VALUE_BLOCK ? value.data : NULL, value.number};
    return cursor_over(bytes, unit->dwarf->sections[DEBUG_INFO].big_endian);
}

/* Entry `index` of the table at `base` in one of `dwarf`'s sections. */
bool dwarf_table_entry(struct dwarf *dwarf, enum dwarf_section section, uint64_t base,
                       uint64_t index, size_t entry_size, uint64_t *entry);

/* A number that tells the DIE at `offset` from those of all other units. */
static inline uint64_t place_key(const struct unit *unit, uint64_t offset)
{
    return hash_word(0, (uintptr_t)unit) ^ offset;
}

/* As cursor_fail, but it stays where it is: what a damaged list has not read is not charged. */
static ALWAYS_INLINE void list_fail(struct cursor *cursor)
{
    cursor->end = cursor->at;
    cursor->failed = true;
}

/* An address in a list of ranges or locations. */
static ALWAYS_INLINE uint64_t read_list_address(struct unit *unit, struct cursor *cursor,
                                                bool by_index)
{
    if (!by_index)
        return cursor_uint(cursor, unit->encoding.address_size);
    uint64_t address = 0;
    struct value index = {.class = VALUE_ADDRESS_INDEX, .number = cursor_uleb(cursor)};
    if (!value_address(unit, index, &address) && !unit_home(unit)->dwarf->is_split)
        list_fail(cursor);
    return address;
}
