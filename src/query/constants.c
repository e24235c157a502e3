/* The names of DWARF's numbers. */
#include <clew/dwarf.h>

#include "dwarf/constants.h"

#define AS_CASE(name, number) \
    case name:                \
        return #name;

#define RETURN_NAME_IN(list, value) \
    switch (value) {                \
        list(AS_CASE)               \
    }                               \
    return NULL

const char *clew_dwarf_tag_name(unsigned tag)
{
    RETURN_NAME_IN(CLEW_DWARF_TAGS, tag);
}

const char *clew_dwarf_attribute_name(unsigned name)
{
    RETURN_NAME_IN(CLEW_DWARF_ATTRIBUTES, name);
}

const char *clew_dwarf_form_name(unsigned form)
{
    RETURN_NAME_IN(CLEW_DWARF_FORMS, form);
}

const char *clew_dwarf_unit_type_name(unsigned type)
{
    RETURN_NAME_IN(CLEW_DWARF_UNIT_TYPES, type);
}

const char *clew_dwarf_constant_name(unsigned attribute, uint64_t value)
{
    switch (attribute) {
    case DW_AT_language:
        RETURN_NAME_IN(CLEW_DWARF_LANGUAGES, value);
    case DW_AT_encoding:
        RETURN_NAME_IN(CLEW_DWARF_ENCODINGS, value);
    case DW_AT_accessibility:
        RETURN_NAME_IN(CLEW_DWARF_ACCESSIBILITIES, value);
    case DW_AT_virtuality:
        RETURN_NAME_IN(CLEW_DWARF_VIRTUALITIES, value);
    case DW_AT_inline:
        RETURN_NAME_IN(CLEW_DWARF_INLININGS, value);
    case DW_AT_calling_convention:
        RETURN_NAME_IN(CLEW_DWARF_CONVENTIONS, value);
    default:
        return NULL;
    }
}
