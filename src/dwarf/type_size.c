#include "dwarf/type_size.h"

#include "dwarf/walk.h"

/* Typedefs, qualifiers and dimensions of one type; more is a cycle, or made to be slow. */
#define MOST_STEPS 256

static bool is_number(struct value value)
{
    return value.class == VALUE_CONSTANT || value.class == VALUE_SIGNED;
}

/* From DWARF 5's table 7.17, and the languages registered since. */
uint64_t first_index(const struct unit *unit)
{
    switch (unit->language) {
    case DW_LANG_Ada83:
    case DW_LANG_Ada95:
    case DW_LANG_Ada2005:
    case DW_LANG_Ada2012:
    case DW_LANG_Cobol74:
    case DW_LANG_Cobol85:
    case DW_LANG_Fortran77:
    case DW_LANG_Fortran90:
    case DW_LANG_Fortran95:
    case DW_LANG_Fortran03:
    case DW_LANG_Fortran08:
    case DW_LANG_Fortran18:
    case DW_LANG_Julia:
    case DW_LANG_Modula2:
    case DW_LANG_Modula3:
    case DW_LANG_Pascal83:
    case DW_LANG_PLI:
        return 1;
    default:
        return 0;
    }
}

bool dimension_length(const struct die *subrange, uint64_t *length)
{
    struct value count = die_attribute(subrange, DW_AT_count);
    *length = count.number;
    if (count.class != VALUE_NONE)
        return is_number(count);
    struct value lower = die_attribute(subrange, DW_AT_lower_bound);
    struct value upper = die_attribute(subrange, DW_AT_upper_bound);
    if (lower.class == VALUE_NONE)
        lower = (struct value){.class = VALUE_CONSTANT, .number = first_index(subrange->unit)};
    /* Ada and Fortran have empty arrays such as 5 to 1. */
    int64_t distance = (int64_t)(upper.number - lower.number);
    *length = distance < 0 ? 0 : (uint64_t)distance + 1;
    return is_number(lower) && is_number(upper);
}

static bool multiply_by_dimensions(const struct die *array, uint64_t *count, unsigned *steps)
{
    if (die_attribute(array, DW_AT_data_location).class != VALUE_NONE) /* it is a descriptor */
        return false;
    for (struct walk walk = walk_from(array->unit, array->offset); walk_next(&walk);
         walk_skip_values(&walk)) {
        struct die child = walk_die(&walk);
        uint16_t tag = child.abbreviation->tag;
        uint64_t length;
        if (++*steps >= MOST_STEPS)
            return false;
        if (walk.depth != 1)
            continue;
        /* An array may also be indexed by an enumeration, or have a rank known only at run time. */
        if (tag == DW_TAG_enumeration_type || tag == DW_TAG_generic_subrange)
            return false;
        if (tag == DW_TAG_subrange_type &&
            (!dimension_length(&child, &length) || __builtin_mul_overflow(*count, length, count)))
            return false;
    }
    return true;
}

static bool step_to_inner_type(struct die *type, struct workspace *work)
{
    struct value inner = die_attribute(type, DW_AT_signature);
    if (inner.class == VALUE_NONE)
        inner = die_attribute(type, DW_AT_type);
    return value_die(type->unit, inner, work, type);
}

/* False for a type that takes its size from the one that it wraps. */
static bool own_size(struct die type, struct workspace *work, uint64_t *size)
{
    struct value stated = die_attribute(&type, DW_AT_byte_size);
    *size = is_number(stated) ? stated.number : type.unit->encoding.address_size;
    if (is_number(stated))
        return true;
    switch (type.abbreviation->tag) {
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
    case DW_TAG_unspecified_type: /* C++'s nullptr_t */
        return true;
    case DW_TAG_ptr_to_member_type:
        /* A pointer to a member function also holds an adjustment of `this`. */
        if (step_to_inner_type(&type, work) && type.abbreviation->tag == DW_TAG_subroutine_type)
            *size *= 2;
        return true;
    default:
        return false;
    }
}

bool type_measure(struct die *type, struct workspace *work, uint64_t *size)
{
    for (unsigned steps = 0; steps < MOST_STEPS; steps++) {
        uint64_t element_size;
        if (own_size(*type, work, &element_size))
            return !__builtin_mul_overflow(*size, element_size, size);
        uint16_t tag = type->abbreviation->tag;
        struct die inner = *type;
        if ((tag == DW_TAG_array_type && !multiply_by_dimensions(type, size, &steps)) ||
            tag == DW_TAG_subroutine_type || !step_to_inner_type(&inner, work))
            return false;
        *type = inner;
    }
    return false;
}

bool type_size(struct inherited type, struct workspace *work, uint64_t *size)
{
    struct die die;
    *size = 1;
    return type.unit && value_die(type.unit, type.value, work, &die) &&
           type_measure(&die, work, size);
}
