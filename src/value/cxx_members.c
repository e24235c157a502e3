/* C++'s pointers to members. */
#include <elf.h>

#include "base/escape.h"
#include "dwarf/constants.h"
#include "value/cxx.h"

/* A function's address, or its place in the vtable, and then an adjustment of `this`. */
static bool print_method(struct printer *printer, clew_value *value, struct type *word)
{
    uint64_t place, adjustment;
    if (!value_word(value_part(value, word, 0), &place) ||
        !value_word(value_part(value, word, word->size), &adjustment))
        return false;
    uint64_t marked = target_arch(value->target)->machine == EM_AARCH64 ? adjustment : place;
    if (marked & 1) {
        write_string(printer->writer, "&virtual table offset ");
        write_decimal(printer->writer, place / word->size);
    } else if (place) {
        print_value(printer, value_part(value, word, 0));
    } else {
        write_string(printer->writer, "NULL");
    }
    return true;
}

static bool print_field(struct printer *printer, clew_value *value)
{
    clew_die owner = clew_die_own_attribute(value->type->bare->die, DW_AT_containing_type).die;
    struct type *class = type_from_die(value->target, owner);
    const struct members *members = type_members(value->target, class);
    int64_t offset;
    if (!clew_value_integer(value, &offset))
        return false;
    if (offset == -1) {
        write_string(printer->writer, "NULL");
        return true;
    }
    for (size_t i = 0; i < members->count; i++) {
        const clew_member *member = &members->items[i].stated;
        if (member->is_base || member->is_static || !member->name ||
            member->bit_offset != 8 * (uint64_t)offset)
            continue;
        write_char(printer->writer, '&');
        print_type_name(printer, class);
        write_string(printer->writer, "::");
        write_escaped(printer->writer, member->name);
        return true;
    }
    return false;
}

bool print_member_pointer(struct printer *printer, clew_value *value)
{
    struct type *word = type_pointer_to(value->target, type_basic(value->target, BASIC_VOID));
    if (word && value->type->size == 2 * word->size)
        return print_method(printer, value, word);
    return !printer->options.format && print_field(printer, value);
}
