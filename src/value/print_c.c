/* The shapes of the values of C and C++. They follow gdb. */
#include "dwarf/constants.h"
#include "value/cxx.h"
#include "value/number.h"
#include "value/print.h"

static void print_in_brackets(struct printer *printer, const char *open, const struct type *type,
                              const char *close)
{
    write_string(printer->writer, open);
    print_type_name(printer, type);
    write_string(printer->writer, close);
}

static bool is_text(const struct printer *printer, const struct type *element)
{
    return element && element->kind == CLEW_KIND_CHARACTER && element->size &&
           element->size <= sizeof(uint32_t) &&
           (!printer->options.format || printer->options.format == 's');
}

static bool wants_type(const struct printer *printer)
{
    return printer->depth == 1 && (printer->options.flags & CLEW_PRINT_POINTER_TYPE);
}

static void print_pointer(struct printer *printer, clew_value *pointer, uint64_t address)
{
    struct type *type = pointer->type;
    struct type *pointee = type->points_to_record ? NULL : type_target(pointer->target, type);
    bool is_plain_text = is_text(printer, pointee) && !strcmp(pointee->name, "char") &&
                         type->die.tag != DW_TAG_typedef;
    if (wants_type(printer) && !is_plain_text)
        print_in_brackets(printer, "(", type, ") ");
    write_hex(printer->writer, address, 1);
    print_symbol_at(printer, pointer->target, address);
    if (address && is_text(printer, pointee) && type->language != &language_rust)
        print_c_string(printer, pointer);
    clew_value *object = address && type->points_to_record && type->language == &language_cxx
                             ? dynamic_pointee(pointer)
                             : NULL;
    if (object)
        print_in_brackets(printer, " (", object->type, ")");
}

static void print_reference(struct printer *printer, clew_value *reference)
{
    uint64_t address;
    clew_value *referent = value_dereference(reference);
    clew_value *object = clew_value_dynamic(referent);
    if (wants_type(printer))
        print_in_brackets(printer, "(", reference->type, ") ");
    if (value_word(reference, &address)) {
        write_char(printer->writer, '@');
        write_hex(printer->writer, address, 1);
        write_string(printer->writer, ": ");
    }
    if (object != referent)
        print_in_brackets(printer, "(", object->type, ") ");
    print_pointee(printer, object);
}

static void print_array(struct printer *printer, clew_value *array)
{
    static const struct punctuation folding = {"{", "}", .folds_repeats = true};
    bool holds_text =
        !array->type->is_vector && is_text(printer, type_target(array->target, array->type));
    uint64_t address;
    if (!array->type->length && clew_value_address(array, &address)) {
        write_hex(printer->writer, address, 1);
        print_symbol_at(printer, array->target, address);
        if (holds_text)
            print_c_string(printer, array);
    } else if (holds_text) {
        print_character_array(printer, array);
    } else {
        print_stored_children(printer, array, &folding);
    }
}

static void print_record(struct printer *printer, clew_value *record)
{
    const struct members *members = type_members(record->target, record->type);
    bool has_fields = false;
    bool has_bases = false;
    for (size_t i = 0; i < members->count; i++) {
        has_bases |= members->items[i].stated.is_base;
        has_fields |= !members->items[i].stated.is_base && !members->items[i].stated.is_static;
    }
    struct punctuation marks = c_punctuation;
    if (!has_fields)
        marks.close = has_bases ? ", <No data fields>}" : "<No data fields>}";
    if (record->type->is_incomplete)
        write_string(printer->writer, "<incomplete type>");
    else
        print_stored_children(printer, record, &marks);
}

void print_as_c(struct printer *printer, clew_value *value)
{
    struct type *type = value->type;
    wide_integer bits;
    uint64_t address;
    if (type->bare->die.tag == DW_TAG_ptr_to_member_type && print_member_pointer(printer, value))
        return;
    if (type->kind == CLEW_KIND_REFERENCE) {
        print_reference(printer, value);
    } else if (type_is_number(type) && !value_bits(value, &bits)) {
        if (type->kind == CLEW_KIND_POINTER &&
            (!printer->options.format || printer->options.format == 's'))
            print_pointer(printer, value, (uint64_t)bits);
        else
            print_number(printer, value, bits);
    } else if (type->kind == CLEW_KIND_COMPLEX && type->bare->target) {
        print_value(printer, value_part(value, type->bare->target, 0));
        write_string(printer->writer, " + ");
        print_value(printer, value_part(value, type->bare->target, type->size / 2));
        write_char(printer->writer, 'i');
    } else if (type->kind == CLEW_KIND_ARRAY) {
        print_array(printer, value);
    } else if (kind_is_record(type->kind)) {
        print_record(printer, value);
    } else if (type->kind == CLEW_KIND_FUNCTION && clew_value_address(value, &address)) {
        print_in_brackets(printer, "{", type, "} ");
        write_hex(printer->writer, address, 1);
        print_symbol_at(printer, value->target, address);
    } else {
        write_string(printer->writer, strcmp(type->name, "void") ? "<unknown type>" : "void");
    }
}
