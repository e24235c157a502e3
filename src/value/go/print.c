/* Values in the notation that Go's programmers know from delve. */
#include "value/print.h"

#include <time.h>

#include "base/escape.h"
#include "value/go/go.h"

/* The runtime's own structs lead everywhere. */
#define MOST_POINTERS_FOLLOWED 2

/* Go counts time from the year 1. */
#define SECONDS_BEFORE_1885 59453308800
#define SECONDS_BEFORE_1970 62135596800
#define NANOSECOND_BITS 30

static const struct punctuation struct_punctuation = {
    .open = "{", .close = "}", .after_name = ": "};

static void put(struct printer *printer, const char *text)
{
    write_string(printer->writer, text);
}

static void print_name(struct printer *printer, const struct type *type)
{
    /* A type parameter whose real type is not known goes by its shape. */
    clew_die die = type->die;
    if (clew_die_own_attribute(die, DW_AT_GO_dict_index).kind)
        die = clew_die_type(die);
    const char *name = clew_die_name(die);
    if (name)
        write_escaped(printer->writer, name);
    else
        print_type_name(printer, type);
}

static void print_prefix(struct printer *printer, const clew_value *value)
{
    if (printer->omits_type)
        return;
    print_name(printer, value->type);
    put(printer, " ");
}

static bool print_nil(struct printer *printer, const clew_value *value)
{
    print_prefix(printer, value);
    put(printer, "nil");
    return true;
}

static void print_address(struct printer *printer, uint64_t address)
{
    put(printer, "(");
    write_hex(printer->writer, address, 1);
    put(printer, ")");
}

struct listing {
    struct printer *printer;
    uint64_t count;
};

static bool print_item(void *context, clew_child child)
{
    struct listing *listing = context;
    struct printer *printer = listing->printer;
    if (listing->count == printer->options.most_elements || printer_is_full(printer))
        return false;
    if (child.key) {
        print_value(printer, child.key);
        put(printer, ": ");
    } else if (listing->count) {
        put(printer, ",");
    }
    print_value(printer, child.value);
    put(printer, child.key ? ", " : "");
    listing->count++;
    return true;
}

static void print_items(struct printer *printer, clew_value *value, uint64_t count)
{
    struct listing listing = {.printer = printer};
    printer->omits_type = true;
    put(printer, "[");
    if (count && printer->depth <= printer->options.most_depth)
        value_each_child(
            value, &(struct visit){.keeps_none = true, .visitor = print_item, .context = &listing});
    if (listing.count < count) {
        put(printer, listing.count && value->type->view != &go_map_view ? "," : "");
        go_print_rest(printer, count - listing.count);
    }
    put(printer, "]");
}

static bool print_slice(struct printer *printer, clew_value *slice)
{
    clew_value *elements = go_slice_view.as_array(slice);
    uint64_t address = 1;
    if (!elements)
        return false;
    if (!printer->omits_type) {
        print_prefix(printer, slice);
        put(printer, "len: ");
        print_value(printer, value_field(slice, "len"));
        put(printer, ", cap: ");
        print_value(printer, value_field(slice, "cap"));
        put(printer, ", ");
    }
    clew_value_state state =
        elements->type->size ? clew_value_state_of(elements) : CLEW_VALUE_PRESENT;
    if (value_field_word(slice, "array", &address) && !address && !elements->type->length)
        put(printer, "nil");
    else if (state)
        print_absence(printer, elements, state);
    else
        print_items(printer, elements, elements->type->length);
    return true;
}

/* For a map or channel that has no count. */
static bool print_unread(struct printer *printer, clew_value *value)
{
    clew_value *header = value_dereference(value);
    clew_value_state state = clew_value_state_of(header);
    if (header && state)
        print_absence(printer, header, state);
    else
        put(printer, "<this release of Go has a layout that is not known>");
    return true;
}

static bool print_map(struct printer *printer, clew_value *map)
{
    uint64_t count;
    print_prefix(printer, map);
    if (!go_map_view.count(map, &count))
        return print_unread(printer, map);
    print_items(printer, map, count);
    return true;
}

static bool print_channel(struct printer *printer, clew_value *channel)
{
    uint64_t count, capacity;
    printer->omits_type = false;
    print_prefix(printer, channel);
    if (!go_channel_view.count(channel, &count) ||
        !value_field_word(value_dereference(channel), "dataqsiz", &capacity))
        return print_unread(printer, channel);
    write_decimal(printer->writer, count);
    put(printer, "/");
    write_decimal(printer->writer, capacity);
    return true;
}

/* The program has no DWARF for the type, which reflection may have made, or no variable has. */
static bool print_undescribed(struct printer *printer, clew_value *interface,
                              clew_value *descriptor)
{
    const char *name = descriptor ? go_descriptor_name(descriptor) : NULL;
    print_name(printer, interface->type);
    put(printer, "(");
    write_escaped(printer->writer, name ? name : "<unknown type>");
    put(printer, ") ");
    clew_value *content = go_underlying_content(interface, descriptor);
    print_value(printer, content ? content : value_field(interface, "data"));
    return true;
}

static bool print_interface(struct printer *printer, clew_value *interface)
{
    clew_value *pointer = go_descriptor_of(interface);
    uint64_t address;
    if (!value_word(pointer, &address))
        return false;
    if (!address)
        return print_nil(printer, interface);
    clew_value *content = clew_value_pointee(interface);
    if (!content)
        return print_undescribed(printer, interface, value_dereference(pointer));
    if (!printer->omits_type) {
        print_name(printer, interface->type);
        put(printer, "(");
        print_name(printer, content->type);
        put(printer, ") ");
    }
    printer->omits_type = !printer->omits_type;
    if (clew_value_kind_of(content) == CLEW_KIND_POINTER && value_word(content, &address) &&
        !address)
        put(printer, "nil");
    else
        print_value(printer, content);
    return true;
}

static bool print_function(struct printer *printer, clew_value *function, uint64_t closure)
{
    const char *name = closure ? go_function_name(function) : "nil";
    if (name)
        write_escaped(printer->writer, name);
    else
        write_hex(printer->writer, closure, 1);
    return true;
}

static bool print_pointer(struct printer *printer, clew_value *pointer, uint64_t address)
{
    struct type *type = type_target(pointer->target, pointer->type);
    clew_value *pointee = value_at(pointer->target, type, address);
    if (!pointee)
        return false;
    if (type->kind == CLEW_KIND_VOID) {
        put(printer, "unsafe.Pointer");
        print_address(printer, address);
    } else if (!address) {
        put(printer, "*");
        print_nil(printer, pointee);
    } else if (printer->pointers_followed == MOST_POINTERS_FOLLOWED ||
               (printer->options.flags & CLEW_PRINT_BRIEF) || clew_value_state_of(pointee)) {
        put(printer, "(");
        print_name(printer, pointer->type);
        put(printer, ")");
        print_address(printer, address);
    } else {
        put(printer, "*");
        printer->pointers_followed++;
        print_value(printer, pointee);
        printer->pointers_followed--;
    }
    return true;
}

static bool print_complex(struct printer *printer, clew_value *value)
{
    struct type *part = type_target(value->target, value->type);
    if (!part)
        return false;
    put(printer, "(");
    print_value(printer, value_part(value, part, 0));
    put(printer, " + ");
    print_value(printer, value_part(value, part, part->size));
    put(printer, "i)");
    return true;
}

static bool print_integer(struct printer *printer, clew_value *value, uint64_t number)
{
    bool is_named = go_write_constants(printer->writer, value, number);
    put(printer, is_named ? " (" : "");
    if (value->type->is_signed)
        write_signed(printer->writer, (int64_t)number);
    else
        write_decimal(printer->writer, number);
    put(printer, is_named ? ")" : "");
    return true;
}

/* With a monotonic reading, `wall` has the seconds since 1885; otherwise `ext` has all since 1. */
static bool print_date(struct printer *printer, clew_value *time)
{
    uint64_t wall, ext;
    if (strcmp(time->type->name, "time.Time") != 0 || (printer->options.flags & CLEW_PRINT_RAW) ||
        !value_field_word(time, "wall", &wall) || !value_field_word(time, "ext", &ext))
        return false;
    uint64_t since_1 =
        wall >> 63 ? (wall << 1 >> (NANOSECOND_BITS + 1)) + SECONDS_BEFORE_1885 : ext;
    time_t seconds = (time_t)(since_1 - SECONDS_BEFORE_1970);
    struct tm date;
    char text[64];
    if (!since_1 || !gmtime_r(&seconds, &date) || !strftime(text, sizeof text, "(%FT%TZ)", &date))
        return false;
    if (!printer->omits_type)
        print_name(printer, time->type);
    put(printer, text);
    return true;
}

static bool print_as_stored(struct printer *printer, clew_value *value)
{
    bool has_format = printer->options.format;
    uint64_t word;
    long double real;
    switch (value->type->kind) {
    case CLEW_KIND_INTEGER:
        return !has_format && value_word(value, &word) && print_integer(printer, value, word);
    case CLEW_KIND_POINTER:
        return !has_format && value_word(value, &word) && print_pointer(printer, value, word);
    case CLEW_KIND_FLOAT:
        if (has_format || !value_real(value, &real))
            return false;
        go_print_real(printer, real, value->type->size);
        return true;
    case CLEW_KIND_COMPLEX:
        return print_complex(printer, value);
    case CLEW_KIND_ARRAY:
        print_prefix(printer, value);
        print_items(printer, value, value->type->length);
        return true;
    case CLEW_KIND_STRUCT:
        if (!print_date(printer, value))
            print_prefix(printer, value);
        printer->omits_type = false;
        print_stored_children(printer, value, &struct_punctuation);
        return true;
    default:
        return false;
    }
}

static bool print_string_value(struct printer *printer, clew_value *string)
{
    clew_value *bytes = go_string_view.as_array(string);
    if (bytes)
        go_print_string(printer, bytes);
    return bytes != NULL;
}

static bool print_as_viewed(struct printer *printer, clew_value *value)
{
    const struct view *view = value->type->view;
    uint64_t address;
    if (view == &go_string_view)
        return print_string_value(printer, value);
    if (view == &go_slice_view)
        return print_slice(printer, value);
    if (view == &go_interface_view)
        return print_interface(printer, value);
    if (!value_word(value, &address))
        return false;
    if (view == &go_function_view)
        return print_function(printer, value, address);
    if (!address)
        return print_nil(printer, value);
    return view == &go_map_view ? print_map(printer, value) : print_channel(printer, value);
}

bool go_print(struct printer *printer, clew_value *value)
{
    bool omits_type = printer->omits_type;
    bool is_viewed = value->type->view && !(printer->options.flags & CLEW_PRINT_RAW);
    bool is_printed =
        (is_viewed && print_as_viewed(printer, value)) || print_as_stored(printer, value);
    printer->omits_type = omits_type;
    return is_printed;
}
