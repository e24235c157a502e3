/* Go has no enums. It has constants of named types, declared in the package of their type. */
#include "base/escape.h"
#include "query/query.h"
#include "value/go/go.h"

struct constant {
    uint64_t value;
    const char *name; /* without its package */
};

static void add_constants(struct go_type *type, clew_die unit, uint64_t mask)
{
    for (clew_die die = clew_die_child(unit); die.tag; die = clew_die_sibling(die)) {
        const char *name = die.tag == DW_TAG_constant ? clew_die_name(die) : NULL;
        if (!name || !dies_are_same(clew_type_strip(clew_die_type(die)), type->die))
            continue;
        size_t package = go_package_length(name);
        struct constant constant = {clew_die_own_attribute(die, DW_AT_const_value).number & mask,
                                    name + (package ? package + 1 : 0)};
        VECTOR_PUSH(&type->constants, constant);
    }
}

static void find_constants(struct go_type *type, const char *name, uint64_t mask)
{
    struct span package = {(const uint8_t *)name, go_package_length(name)};
    clew_unit unit;
    for (size_t i = 0; package.size && clew_dwarf_unit(type->die.dwarf, i, &unit); i++) {
        const char *path = clew_die_name(unit.root);
        if (path && span_equal(span_of_string(path), package))
            add_constants(type, unit.root, mask);
    }
}

static const char *name_of(const struct go_type *type, uint64_t value)
{
    const struct constant *constants = type->constants.items;
    for (size_t i = 0; i < type->constants.count; i++) {
        if (constants[i].value == value)
            return constants[i].name;
    }
    return NULL;
}

static uint64_t lowest_bit(uint64_t bits)
{
    return bits & -bits;
}

bool go_write_constants(struct writer *writer, const clew_value *value, uint64_t number)
{
    struct go_type *type = value->type->layout;
    if (!type || value->type->size - 1 >= sizeof number)
        return false;
    uint64_t mask = all_ones((unsigned)value->type->size);
    if (!type->has_constants)
        find_constants(type, value->type->name, mask);
    type->has_constants = true;
    number &= mask;
    const char *name = name_of(type, number);
    if (name)
        write_escaped(writer, name);
    if (name || !number)
        return name != NULL;
    for (uint64_t left = number; left; left -= lowest_bit(left)) {
        if (!name_of(type, lowest_bit(left)))
            return false;
    }
    for (uint64_t left = number; left; left -= lowest_bit(left)) {
        write_string(writer, left == number ? "" : "|");
        write_escaped(writer, name_of(type, lowest_bit(left)));
    }
    return true;
}
