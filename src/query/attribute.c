/* From an attribute as stored to what it means, which also depends on its name and on the version.
 */
#include "dwarf/line_header.h"
#include "query/query.h"

static bool holds_location(uint64_t name)
{
    switch (name) {
    case DW_AT_location:
    case DW_AT_string_length:
    case DW_AT_return_addr:
    case DW_AT_data_member_location:
    case DW_AT_frame_base:
    case DW_AT_segment:
    case DW_AT_static_link:
    case DW_AT_use_location:
    case DW_AT_vtable_elem_location:
        return true;
    default:
        return false;
    }
}

/* Before version 4 had forms for them, expressions were blocks and offsets were constants. */
static ALWAYS_INLINE bool is_old_offset(const struct unit *unit, const struct attribute *attribute)
{
    uint64_t name = attribute->name;
    return unit->encoding.version < 4 &&
           (attribute->form == DW_FORM_data4 || attribute->form == DW_FORM_data8) &&
           (holds_location(name) || name == DW_AT_ranges || name == DW_AT_stmt_list ||
            name == DW_AT_macro_info || name == DW_AT_GNU_macros);
}

static ALWAYS_INLINE bool is_expression(const struct unit *unit, const struct attribute *attribute)
{
    uint64_t name = attribute->name;
    if (attribute->form == DW_FORM_exprloc)
        return true;
    return attribute->form != DW_FORM_data16 &&
           (unit->encoding.version < 4 || holds_location(name)) && name != DW_AT_const_value &&
           name != DW_AT_discr_list;
}

static clew_attribute_kind kind_of_offset(uint64_t name)
{
    if (name == DW_AT_ranges || name == DW_AT_start_scope)
        return CLEW_ATTRIBUTE_RANGE_LIST;
    return holds_location(name) ? CLEW_ATTRIBUTE_LOCATION_LIST : CLEW_ATTRIBUTE_SECTION_OFFSET;
}

static NEVER_INLINE clew_attribute_kind find_file(struct query *query, const struct die *owner,
                                                  clew_attribute *result)
{
    struct unit *unit = owner->unit;
    if (query_borrow(query))
        result->string = unit_file_path(unit, result->stored, query->work);
    if (result->string || result->stored == 0)
        return CLEW_ATTRIBUTE_FILE;
    /* A split unit that is read alone lacks its program's table. */
    if (unit_home(unit)->dwarf->is_split && unit->lines_offset == NO_OFFSET) {
        result->number = result->stored;
        return CLEW_ATTRIBUTE_UNSIGNED;
    }
    dwarf_forgive(unit->dwarf, unit->section, owner->offset, "the line table lacks the DIE's file");
    return CLEW_ATTRIBUTE_UNREADABLE;
}

static ALWAYS_INLINE clew_attribute_kind read_constant(struct query *query, const struct die *owner,
                                                       const struct attribute *attribute,
                                                       clew_attribute *result)
{
    if (attribute->name == DW_AT_decl_file || attribute->name == DW_AT_call_file) {
        result->string = unit_known_path(owner->unit, result->stored);
        return result->string ? CLEW_ATTRIBUTE_FILE : find_file(query, owner, result);
    }
    result->number = result->stored;
    uint64_t start;
    if (attribute->name == DW_AT_high_pc &&
        value_address(owner->unit, die_attribute(owner, DW_AT_low_pc), &start)) {
        result->number += start;
        return CLEW_ATTRIBUTE_ADDRESS;
    }
    if (is_old_offset(owner->unit, attribute))
        return kind_of_offset(attribute->name);
    return attribute->value.class == VALUE_SIGNED ? CLEW_ATTRIBUTE_SIGNED : CLEW_ATTRIBUTE_UNSIGNED;
}

/* ARM's compiler gives the last child a sibling too: the entry that ends the list. */
static ALWAYS_INLINE bool is_end_of_siblings(const struct unit *unit,
                                             const struct attribute *attribute)
{
    if (attribute->name != DW_AT_sibling || attribute->value.class != VALUE_UNIT_REFERENCE)
        return false;
    struct cursor entry = unit_cursor(unit, unit->offset + attribute->value.number);
    return cursor_uleb(&entry) == 0 && !entry.failed;
}

static ALWAYS_INLINE clew_attribute_kind read_value(struct query *query, const struct die *owner,
                                                    const struct attribute *attribute,
                                                    clew_attribute *result)
{
    struct value value = attribute->value;
    struct die target;
    switch (value.class) {
    case VALUE_NONE:
        break;
    case VALUE_CONSTANT:
    case VALUE_SIGNED:
        return read_constant(query, owner, attribute, result);
    case VALUE_FLAG:
        result->number = value.number != 0;
        return CLEW_ATTRIBUTE_FLAG;
    case VALUE_BLOCK:
        result->number = value.number;
        result->bytes = value.data;
        return is_expression(owner->unit, attribute) ? CLEW_ATTRIBUTE_EXPRESSION
                                                     : CLEW_ATTRIBUTE_BLOCK;
    case VALUE_ADDRESS:
    case VALUE_ADDRESS_INDEX:
    case VALUE_ADDRESS_INDEX_PLUS:
        if (value_address(owner->unit, value, &result->number))
            return CLEW_ATTRIBUTE_ADDRESS;
        break;
    case VALUE_STRING:
    case VALUE_STRING_OFFSET:
    case VALUE_STRING_INDEX:
    case VALUE_LINE_STRING_OFFSET:
    case VALUE_SUPPLEMENT_STRING_OFFSET:
        if (value.class != VALUE_SUPPLEMENT_STRING_OFFSET || query_borrow(query))
            result->string = value_string(owner->unit, value, query->work);
        return result->string ? CLEW_ATTRIBUTE_STRING : CLEW_ATTRIBUTE_UNREADABLE;
    case VALUE_UNIT_REFERENCE:
    case VALUE_FILE_REFERENCE:
    case VALUE_SUPPLEMENT_REFERENCE:
    case VALUE_SIGNATURE:
        if (is_end_of_siblings(owner->unit, attribute)) {
            result->number = owner->unit->offset + value.number;
            return CLEW_ATTRIBUTE_SECTION_OFFSET;
        }
        if (!follow_reference(query, owner->unit, value, &target))
            break;
        result->die = public_die(query->dwarf, &target);
        return CLEW_ATTRIBUTE_DIE;
    case VALUE_SECTION_OFFSET:
    case VALUE_LIST_INDEX:
        result->number = value.number;
        return kind_of_offset(attribute->name);
    }
    return CLEW_ATTRIBUTE_UNREADABLE;
}

/* `result` has its owner. */
static ALWAYS_INLINE void interpret(struct query *query, const struct die *owner,
                                    const struct attribute *attribute, clew_attribute *result)
{
    /* One member at a time, which is much faster than clearing and copying the whole. */
    result->name = (unsigned)attribute->name;
    result->form = (unsigned)attribute->form;
    result->storage = attribute->value.class;
    result->stored = attribute->value.number;
    result->number = 0;
    result->string = NULL;
    result->bytes = NULL;
    result->die = (clew_die){0};
    result->kind = read_value(query, owner, attribute, result);
}

/* False if the DIE lacks it; `origin` then says where to go on. */
static bool find_own(const struct die *die, unsigned name, struct attribute *found,
                     struct value *origin)
{
    *origin = (struct value){.class = VALUE_NONE};
    for (struct attributes attributes = die_attributes(die); attributes_next(&attributes, found);) {
        if (found->name == name)
            return true;
        if (is_origin(found->name))
            *origin = found->value;
    }
    return false;
}

static clew_attribute find_attribute(clew_die from, unsigned name, int most_origins)
{
    clew_attribute result = {0};
    struct query query = {.dwarf = from.dwarf};
    struct die die;
    if (!read_die(from, &die))
        return result;
    struct attribute found;
    struct value origin;
    bool is_found;
    while (!(is_found = find_own(&die, name, &found, &origin)) && most_origins-- > 0 &&
           follow_reference(&query, die.unit, origin, &die))
        continue;
    if (is_found) {
        result.owner = public_die(from.dwarf, &die);
        interpret(&query, &die, &found, &result);
    }
    query_end(&query);
    return result;
}

clew_attribute clew_die_own_attribute(clew_die die, unsigned name)
{
    return find_attribute(die, name, 0);
}

clew_attribute clew_die_attribute(clew_die die, unsigned name)
{
    bool is_inherited = name != DW_AT_declaration && name != DW_AT_sibling;
    return find_attribute(die, name, is_inherited ? MOST_ORIGINS : 0);
}

static ALWAYS_INLINE const uint8_t *visit_each(struct query *query, const struct die *owner,
                                               clew_attribute_visitor *visit, void *context)
{
    clew_attribute attribute;
    attribute.owner = public_die(query->dwarf, owner);
    struct attributes attributes = die_attributes(owner);
    for (struct attribute next; attributes_next(&attributes, &next);) {
        interpret(query, owner, &next, &attribute);
        if (!visit(context, &attribute))
            break;
    }
    return attributes.values.failed ? NULL : attributes.values.at;
}

const uint8_t *visit_attributes(struct query *query, const struct die *owner,
                                clew_attribute_visitor *visit, void *context)
{
    return visit_each(query, owner, visit, context);
}

void clew_die_attributes(clew_die die, clew_attribute_visitor *visit, void *context)
{
    struct query query = {.dwarf = die.dwarf};
    struct die owner;
    if (read_die(die, &owner))
        visit_each(&query, &owner, visit, context);
    if (query.work)
        query_end(&query);
}

const char *clew_die_name(clew_die die)
{
    return clew_die_attribute(die, DW_AT_name).string;
}

const char *clew_die_linkage_name(clew_die die)
{
    const char *name = clew_die_attribute(die, DW_AT_linkage_name).string;
    return name ? name : clew_die_attribute(die, DW_AT_MIPS_linkage_name).string;
}
