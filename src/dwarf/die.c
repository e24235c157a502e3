#include "dwarf/die.h"

#include "dwarf/type_units.h"

bool die_at(struct unit *unit, uint64_t offset, struct workspace *work, struct die *die)
{
    return unit_load(unit, work) && loaded_die_at(unit, offset, die);
}

struct value die_attribute(const struct die *die, uint64_t name)
{
    struct attributes attributes = die_attributes(die);
    for (struct attribute next; attributes_next(&attributes, &next);) {
        if (next.name == name)
            return next.value;
    }
    return (struct value){.class = VALUE_NONE};
}

struct code_attributes die_code_attributes(const struct die *die)
{
    struct code_attributes code = {0};
    struct attributes attributes = die_attributes(die);
    for (struct attribute next; attributes_next(&attributes, &next);)
        take_code_attribute(&code, next.name, next.value);
    return code;
}

bool dwarf_table_entry(struct dwarf *dwarf, enum dwarf_section section, uint64_t base,
                       uint64_t index, size_t entry_size, uint64_t *entry)
{
    uint64_t offset = base + index * entry_size;
    struct cursor cursor = section_slice(&dwarf->sections[section], offset, entry_size);
    *entry = cursor_uint(&cursor, entry_size);
    if (cursor.failed)
        dwarf_complain(dwarf, section, offset, "an index points past the end of its table");
    return !cursor.failed;
}

static const char *string_in(struct dwarf *dwarf, enum dwarf_section section, uint64_t offset)
{
    if (!dwarf)
        return NULL;
    const char *string = section_string(&dwarf->sections[section], offset);
    if (!string)
        dwarf_complain(dwarf, section, offset, "a string runs past the end of its section");
    return string;
}

const char *stored_string(struct unit *unit, enum value_class class, uint64_t number,
                          struct workspace *work)
{
    struct dwarf *dwarf = unit->dwarf;
    uint64_t offset;
    switch (class) {
    case VALUE_STRING_OFFSET:
        return string_in(dwarf, DEBUG_STR, number);
    case VALUE_LINE_STRING_OFFSET:
        return string_in(dwarf, DEBUG_LINE_STR, number);
    case VALUE_SUPPLEMENT_STRING_OFFSET:
        return string_in(dwarf->links->supplement(dwarf, work), DEBUG_STR, number);
    case VALUE_STRING_INDEX:
        return dwarf_table_entry(dwarf, DEBUG_STR_OFFSETS, unit->string_offsets_base, number,
                                 unit->string_offset_size, &offset)
                   ? string_in(dwarf, DEBUG_STR, offset)
                   : NULL;
    default:
        return NULL;
    }
}

bool value_address(struct unit *unit, struct value value, uint64_t *address)
{
    if (value.class == VALUE_ADDRESS) {
        *address = value.number;
        return true;
    }
    if (value.class != VALUE_ADDRESS_INDEX && value.class != VALUE_ADDRESS_INDEX_PLUS)
        return false;
    const struct unit *home = unit_home(unit);
    if (home->dwarf->is_split) /* read without its program, which has the addresses */
        return false;
    bool found = dwarf_table_entry(home->dwarf, DEBUG_ADDR, home->addresses_base,
                                   (uint32_t)value.number, home->encoding.address_size, address);
    *address += value.number >> 32;
    return found;
}

static bool die_in_file(struct dwarf *dwarf, uint64_t offset, struct workspace *work,
                        struct die *die)
{
    struct unit *unit = dwarf ? unit_around(dwarf, offset, work) : NULL;
    if (dwarf && !unit)
        dwarf_complain(dwarf, DEBUG_INFO, offset, "no unit holds a DIE that is referred to");
    return unit && die_at(unit, offset, work, die);
}

bool value_die(struct unit *unit, struct value value, struct workspace *work, struct die *die)
{
    struct dwarf *dwarf = unit->dwarf;
    switch (value.class) {
    case VALUE_UNIT_REFERENCE:
        return die_at(unit, unit->offset + value.number, work, die);
    case VALUE_FILE_REFERENCE:
        if (unit->section == DEBUG_INFO && value.number >= unit->offset && value.number < unit->end)
            return die_at(unit, value.number, work, die);
        return die_in_file(dwarf, value.number, work, die);
    case VALUE_SUPPLEMENT_REFERENCE:
        return die_in_file(dwarf->links->supplement(dwarf, work), value.number, work, die);
    case VALUE_SIGNATURE:
        unit = type_unit_signed(unit, value.number, work);
        return unit && die_at(unit, unit->type_offset, work, die);
    default:
        return false;
    }
}
