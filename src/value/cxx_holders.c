/* libstdc++'s smart pointers, optional and variant. */
#include "value/cxx.h"

#define MOST_ALTERNATIVES 64

/* `std::unique_ptr<int>` */
static void print_with_argument(struct printer *printer, clew_value *value)
{
    struct type *argument = type_argument(value->target, value->type, 0);
    print_template_name(printer, value->type);
    if (!argument)
        return;
    write_char(printer->writer, '<');
    if (argument->view && string_starts_with(argument->name, "basic_string<char,"))
        write_string(printer->writer, "std::string");
    else
        print_type_name(printer, argument);
    write_char(printer->writer, '>');
}

static clew_value *owned_pointer(clew_value *owner)
{
    clew_value *shared = value_field(owner, "_M_ptr");
    return shared ? shared : clew_value_element(value_path(owner, "_M_t._M_t"), 0);
}

static clew_value *owned_object(clew_value *owner)
{
    clew_value *pointer = owned_pointer(owner);
    uint64_t address;
    return value_word(pointer, &address) && !address ? NULL : value_dereference(pointer);
}

static void print_counts(struct printer *printer, clew_value *block)
{
    uint64_t address, users, watchers;
    clew_target *target = block->target;
    struct type *count = type_basic(target, BASIC_INT);
    if (!count || !value_word(block, &address))
        return;
    /* The two counts follow the vtable's address. Their class is often only declared. */
    uint64_t counts = address + target_arch(target)->address_size;
    if (!address)
        write_string(printer->writer, " (empty)");
    if (!address || !value_word(value_at(target, count, counts), &users) ||
        !value_word(value_at(target, count, counts + count->size), &watchers))
        return;
    write_string(printer->writer, users ? " (use count " : " (expired");
    if (users)
        write_signed(printer->writer, (int64_t)users);
    write_string(printer->writer, ", weak count ");
    write_signed(printer->writer, (int64_t)watchers - (users != 0));
    write_char(printer->writer, ')');
}

static bool print_owner(struct printer *printer, clew_value *owner)
{
    clew_value *pointer = owned_pointer(owner);
    clew_value *block = value_path(owner, "_M_refcount._M_pi");
    if (!pointer)
        return false;
    print_with_argument(printer, owner);
    if (block)
        print_counts(printer, block);
    write_string(printer->writer, " = {get() = ");
    print_value(printer, pointer);
    /* Of an array it does not know the length, and the first element would pass for the whole. */
    struct type *owned = type_argument(owner->target, owner->type, 0);
    bool is_shown = !string_starts_with(owner->type->name, "weak_ptr<") &&
                    !(owned && owned->kind == CLEW_KIND_ARRAY);
    clew_value *object = is_shown ? owned_object(owner) : NULL;
    if (object && !object->type->is_incomplete) {
        write_string(printer->writer, " -> ");
        print_pointee(printer, clew_value_dynamic(object));
    }
    write_char(printer->writer, '}');
    return true;
}

static clew_value *optional_content(clew_value *optional)
{
    uint64_t is_engaged;
    if (!value_word(value_path(optional, "_M_payload._M_engaged"), &is_engaged) || !is_engaged)
        return NULL;
    return value_path(optional, "_M_payload._M_payload._M_value");
}

static bool print_optional(struct printer *printer, clew_value *optional)
{
    if (clew_value_state_of(value_path(optional, "_M_payload._M_engaged")))
        return false;
    clew_value *content = optional_content(optional);
    print_with_argument(printer, optional);
    write_string(printer->writer, content ? " = {[contained value] = " : " [no contained value]");
    if (content) {
        print_value(printer, content);
        write_char(printer->writer, '}');
    }
    return true;
}

/* gcc may leave out a class's parameter pack, but each level of the union names its own type. */
static clew_value *variant_content(clew_value *variant)
{
    clew_value *rest = value_field(variant, "_M_u");
    uint64_t index;
    if (!value_field_word(variant, "_M_index", &index) || index >= MOST_ALTERNATIVES)
        return NULL;
    while (index--)
        rest = value_field(rest, "_M_rest");
    clew_value *slot = value_field(rest, "_M_first");
    clew_value *storage = value_field(slot, "_M_storage");
    if (storage && string_starts_with(storage->type->name, "__aligned_membuf<"))
        return value_part(storage, type_argument(variant->target, storage->type, 0), 0);
    return storage;
}

static bool print_variant(struct printer *printer, clew_value *variant)
{
    clew_value *content = variant_content(variant);
    uint64_t index;
    if (!content || !value_field_word(variant, "_M_index", &index))
        return false;
    write_string(printer->writer, "std::variant [index ");
    write_decimal(printer->writer, index);
    write_string(printer->writer, "] = {");
    print_value(printer, content);
    write_char(printer->writer, '}');
    return true;
}

const struct view cxx_owner_view = {CLEW_KIND_HOLDER, .content = owned_object, print_owner};
const struct view cxx_optional_view = {CLEW_KIND_HOLDER, .content = optional_content,
                                       print_optional};
const struct view cxx_variant_view = {CLEW_KIND_HOLDER, .content = variant_content, print_variant};
