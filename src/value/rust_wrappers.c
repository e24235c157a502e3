/* The structs of Rust's library that only wrap a value or a pointer. */
#include "value/rust.h"

static clew_value *cell_content(clew_value *cell)
{
    return value_path(cell, "value.value");
}

/* A RefCell counts its readers, and has -1 while it is being written. */
static bool print_cell(struct printer *printer, clew_value *cell)
{
    clew_value *content = cell_content(cell);
    clew_value *count = rust_unwrapped(value_field(cell, "borrow"));
    int64_t borrows = 0;
    if (!content || (count && !clew_value_integer(count, &borrows)))
        return false;
    if (count) {
        write_string(printer->writer, borrows < 0 ? "RefCell(borrow_mut=" : "RefCell(borrow=");
        write_decimal(printer->writer, borrows < 0 ? -(uint64_t)borrows : (uint64_t)borrows);
    }
    write_string(printer->writer, count ? ") = {value = " : "Cell = {value = ");
    print_value(printer, content);
    write_char(printer->writer, '}');
    return true;
}

/* One to a slice or a trait object is a struct, which stands for what it leads to. */
static clew_value *pointee_of(clew_value *pointer)
{
    return clew_value_kind_of(pointer) == CLEW_KIND_POINTER ? value_dereference(pointer) : pointer;
}

static clew_value *wrapped_pointee(clew_value *wrapper)
{
    const struct members *fields = type_members(wrapper->target, wrapper->type);
    clew_value *pointer = fields->count ? value_member(wrapper, fields->items) : NULL;
    return clew_value_kind_of(pointer) == CLEW_KIND_HOLDER ? clew_value_pointee(pointer)
                                                           : pointee_of(pointer);
}

static clew_value *guarded_content(clew_value *guard)
{
    clew_value *pointer = value_field(guard, "value");
    clew_value *plain =
        clew_value_kind_of(pointer) == CLEW_KIND_POINTER ? NULL : value_field(pointer, "pointer");
    return pointee_of(plain ? plain : pointer);
}

static bool print_guard(struct printer *printer, clew_value *guard)
{
    clew_value *content = guarded_content(guard);
    if (!content)
        return false;
    write_string(printer->writer, string_starts_with(guard->type->name, "Ref<") ? "Ref" : "RefMut");
    write_string(printer->writer, " = {value = ");
    print_pointee(printer, content);
    write_char(printer->writer, '}');
    return true;
}

static bool print_number_within(struct printer *printer, clew_value *wrapper)
{
    clew_value *number = rust_unwrapped(wrapper);
    if (number)
        print_value(printer, number);
    return number != NULL;
}

const struct view rust_cell_view = {CLEW_KIND_HOLDER, .content = cell_content, print_cell,
                                    .is_never_empty = true};
const struct view rust_guard_view = {CLEW_KIND_HOLDER, .content = guarded_content, print_guard,
                                     .is_never_empty = true};
const struct view rust_pointer_view = {CLEW_KIND_HOLDER, .content = wrapped_pointee};
const struct view rust_number_view = {CLEW_KIND_HOLDER, .content = rust_unwrapped,
                                      print_number_within, .is_never_empty = true};
