/* The shapes of the values of C and C++. They follow gdb. */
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

/* The type that a pointer really points to, if it says another. */
static struct type *dynamic_pointer(clew_value *pointer)
{
    if (!pointer->type->points_to_record || pointer->type->language != &language_cxx)
        return NULL;
    clew_value *object = dynamic_pointee(pointer);
    return object ? type_pointer_to(pointer->target, object->type) : NULL;
}

static void print_pointer(struct printer *printer, clew_value *pointer, uint64_t address)
{
    clew_target *target = pointer->target;
    struct type *pointee =
        pointer->type->points_to_record ? NULL : type_target(target, pointer->type);
    struct type *dynamic = address ? dynamic_pointer(pointer) : NULL;
    bool is_plain_text =
        is_text(printer, pointee) && pointee->size == 1 && pointer->type->bare == pointer->type;
    if (dynamic || (printer->depth == 1 && (printer->options.flags & CLEW_PRINT_POINTER_TYPE) &&
                    !is_plain_text))
        print_in_brackets(printer, "(", dynamic ? dynamic : pointer->type, ") ");
    write_hex(printer->writer, address, 1);
    print_symbol_at(printer, target, address);
    if (address && is_text(printer, pointee) && pointer->type->language != &language_rust)
        print_c_string(printer, pointer);
}

static void print_reference(struct printer *printer, clew_value *reference)
{
    uint64_t address;
    clew_value *referent = clew_value_dynamic(value_dereference(reference));
    if (printer->depth == 1 && (printer->options.flags & CLEW_PRINT_POINTER_TYPE))
        print_in_brackets(printer, "(", reference->type, ") ");
    if (value_word(reference, &address)) {
        write_char(printer->writer, '@');
        write_hex(printer->writer, address, 1);
        write_string(printer->writer, ": ");
    }
    print_pointee(printer, referent);
}

static void print_array(struct printer *printer, clew_value *array)
{
    static const struct punctuation folding = {"{", "}", .folds_repeats = true};
    bool holds_text = is_text(printer, type_target(array->target, array->type));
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
        write_string(printer->writer, "<unknown type>");
    }
}
