/* libstdc++'s classes that hold one thing: smart pointers, optional, variant and the like. */
#include "base/escape.h"
#include "query/types.h"
#include "value/cxx.h"

#define MOST_ALTERNATIVES 64

static void print_argument(struct printer *printer, const struct type *argument)
{
    if (argument->view && string_starts_with(argument->name, "basic_string<char,") &&
        strstr(argument->name, "std::allocator<"))
        write_string(printer->writer, "std::string");
    else
        print_type_name(printer, argument);
}

/* `std::unique_ptr<int>` */
static void print_with_argument(struct printer *printer, clew_value *value)
{
    struct type *argument = type_argument(value->target, value->type, 0);
    print_template_name(printer, value->type);
    if (!argument)
        return;
    write_char(printer->writer, '<');
    print_argument(printer, argument);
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

static void print_contained(struct printer *printer, clew_value *content)
{
    write_string(printer->writer, content ? " = {[contained value] = " : " [no contained value]");
    if (content) {
        print_pointee(printer, content);
        write_char(printer->writer, '}');
    }
}

static bool print_optional(struct printer *printer, clew_value *optional)
{
    if (clew_value_state_of(value_path(optional, "_M_payload._M_engaged")))
        return false;
    print_with_argument(printer, optional);
    print_contained(printer, optional_content(optional));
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
    clew_value *field = value_field(variant, "_M_index");
    uint64_t index;
    if (!value_word(field, &index))
        return false;
    /* An exception has left it valueless. */
    if (field->type->size <= sizeof index && index == all_ones((unsigned)field->type->size)) {
        write_string(printer->writer, "std::variant");
        print_contained(printer, NULL);
        return true;
    }
    if (!content)
        return false;
    write_string(printer->writer, "std::variant [index ");
    write_decimal(printer->writer, index);
    write_string(printer->writer, "] = {");
    print_value(printer, content);
    write_char(printer->writer, '}');
    return true;
}

/* Only its manager, a function of a class template, tells the type and where the content is. */
static clew_value *any_content(clew_value *any)
{
    clew_target *target = any->target;
    uint64_t code;
    if (!value_field_word(any, "_M_manager", &code))
        return NULL;
    clew_die manager = qualifier_of(function_die_at(target, code));
    const char *name = clew_die_name(manager);
    if (!name || !string_starts_with(name, "_Manager_"))
        return NULL;
    struct type *type = type_argument(target, type_from_die(target, manager), 0);
    if (string_starts_with(name, "_Manager_internal<"))
        return value_part(value_field(any, "_M_storage"), type, 0);
    uint64_t address;
    return value_word(value_path(any, "_M_storage._M_ptr"), &address)
               ? value_at(target, type, address)
               : NULL;
}

static bool print_any(struct printer *printer, clew_value *any)
{
    uint64_t code;
    clew_value *content = any_content(any);
    if (!content && (!value_field_word(any, "_M_manager", &code) || code))
        return false;
    write_string(printer->writer, content ? "std::any containing " : "std::any");
    if (content)
        print_argument(printer, content->type);
    print_contained(printer, content);
    return true;
}

static clew_value *atomic_content(clew_value *atomic)
{
    static const char *const paths[] = {"_M_i", "_M_base._M_i", "_M_b._M_p", "_M_fp"};
    clew_value *content = NULL;
    for (size_t i = 0; !content && i < COUNT_OF(paths); i++)
        content = value_path(atomic, paths[i]);
    return content;
}

static bool print_atomic(struct printer *printer, clew_value *atomic)
{
    clew_value *content = atomic_content(atomic);
    if (!content)
        return false;
    write_string(printer->writer, "std::");
    write_escaped(printer->writer, atomic->type->name);
    write_string(printer->writer, " = { ");
    print_value(printer, content);
    write_string(printer->writer, " }");
    return true;
}

static clew_value *adapted_container(clew_value *adapter)
{
    return value_field(adapter, "c");
}

static bool print_adapter(struct printer *printer, clew_value *adapter)
{
    clew_value *container = adapted_container(adapter);
    if (!container)
        return false;
    print_template_name(printer, adapter->type);
    write_string(printer->writer, " wrapping: ");
    print_value(printer, container);
    return true;
}

const struct view cxx_owner_view = {CLEW_KIND_HOLDER, .content = owned_object, print_owner,
                                    owned_pointer};
const struct view cxx_any_view = {CLEW_KIND_HOLDER, .content = any_content, print_any};
const struct view cxx_atomic_view = {CLEW_KIND_HOLDER, .content = atomic_content, print_atomic,
                                     .is_never_empty = true};
const struct view cxx_adapter_view = {CLEW_KIND_HOLDER, .content = adapted_container, print_adapter,
                                      .is_never_empty = true};
const struct view cxx_optional_view = {CLEW_KIND_HOLDER, .content = optional_content,
                                       print_optional};
const struct view cxx_variant_view = {CLEW_KIND_HOLDER, .content = variant_content, print_variant};
