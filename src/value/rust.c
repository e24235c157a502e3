/* Rust's enums, structs, tuples and arrays, as gdb writes them. */
#include "value/rust.h"

#include "query/query.h"
#include "value/number.h"

#define MOST_FIELDS 200

/* LLVM writes a signed tag in the fewest bytes that hold it, and in a form that has no sign. */
static wide_integer tag_in(const clew_target *target, clew_attribute stated, bool is_signed)
{
    if (stated.bytes)
        return load_integer(target, stated.bytes, min_u64(stated.number, WIDEST_NUMBER));
    unsigned bits = stated.form == DW_FORM_data1   ? 8
                    : stated.form == DW_FORM_data2 ? 16
                    : stated.form == DW_FORM_data4 ? 32
                                                   : 64;
    return extend_bits(stated.number, bits, is_signed || stated.kind == CLEW_ATTRIBUTE_SIGNED);
}

/* Whether there can be a value of the type: not of `!`, `Infallible`, or what would hold one. */
static bool is_inhabited(clew_target *target, struct type *type, unsigned *left)
{
    if (!type || !*left)
        return true;
    --*left;
    if (type->view == &rust_enum_view)
        return ((struct variants *)type->layout)->count > 0;
    if (type->kind != CLEW_KIND_STRUCT)
        return strcmp(type->name, "!") != 0;
    const struct members *fields = type_members(target, type);
    for (size_t i = 0; i < fields->count; i++) {
        if (!is_inhabited(target, member_type(target, type, &fields->items[i]), left))
            return false;
    }
    return true;
}

/* rustc lists the variants that cannot be as if they too had all values that no other claims. */
static void drop_impossible(clew_target *target, struct type *type, struct variants *variants)
{
    size_t default_count = 0;
    for (size_t i = 0; i < variants->count; i++)
        default_count += variants->items[i].is_default;
    if (default_count < 2 && variants->discriminant.die.tag)
        return;
    size_t kept = 0;
    for (struct variant *each = variants->items; each < variants->items + variants->count; each++) {
        unsigned left = MOST_FIELDS;
        if (!each->is_default ||
            is_inhabited(target, member_type(target, type, &each->member), &left))
            variants->items[kept++] = *each;
    }
    variants->count = kept;
}

static struct variants *read_variants(clew_target *target, struct type *type, clew_die part,
                                      struct arena *arena)
{
    size_t count = 0;
    for (clew_die child = clew_die_child(part); child.tag; child = clew_die_sibling(child))
        count++;
    struct variants *variants =
        arena_alloc_zeroed(arena, 1, sizeof *variants + count * sizeof *variants->items);
    if (!variants)
        return NULL;
    clew_die discriminant = clew_die_own_attribute(part, DW_AT_discr).die;
    if (clew_die_member(discriminant, &variants->discriminant.stated))
        variants->discriminant.die = discriminant;
    const struct type *tag_type =
        type_in_language(target, clew_die_type(discriminant), type->language);
    for (clew_die child = clew_die_child(part); child.tag && variants->count < count;
         child = clew_die_sibling(child)) {
        clew_attribute tag = clew_die_own_attribute(child, DW_AT_discr_value);
        struct variant variant = {{.die = clew_die_child(child)},
                                  !tag.kind,
                                  tag_in(target, tag, tag_type && tag_type->is_signed)};
        if (child.tag == DW_TAG_variant &&
            clew_die_member(variant.member.die, &variant.member.stated))
            variants->items[variants->count++] = variant;
    }
    drop_impossible(target, type, variants);
    return variants;
}

/* NULL if the discriminant cannot be read, or is no variant's. */
static clew_value *active_variant(clew_value *value)
{
    struct variants *variants = value->type->layout;
    struct variant *chosen = NULL;
    wide_integer tag = 0;
    uint64_t bits = 0;
    if (variants->discriminant.die.tag) {
        clew_value *discriminant = value_member(value, &variants->discriminant);
        if (!value_wide_integer(discriminant, &tag))
            return NULL;
        bits = 8 * discriminant->type->size;
    }
    for (struct variant *each = variants->items; each < variants->items + variants->count; each++) {
        if (each->is_default ? !chosen : !extend_bits(each->tag ^ tag, bits, false))
            chosen = each;
    }
    return chosen ? value_member(value, &chosen->member) : NULL;
}

static void each_in_variant(clew_value *value, struct visit *visit)
{
    value_each_child(active_variant(value), visit);
}

/* What `Some(x)` holds is x; a variant with more fields holds them as a struct. */
static clew_value *variant_content(clew_value *value)
{
    clew_value *variant = active_variant(value);
    const struct members *fields = type_members(value->target, variant ? variant->type : NULL);
    return fields->count > 1 ? variant
           : fields->count   ? value_member(variant, fields->items)
                             : NULL;
}

static void print_struct(struct printer *printer, clew_value *value, const char *open)
{
    const struct members *fields = type_members(value->target, value->type);
    const char *first = fields->count ? fields->items[0].stated.name : NULL;
    bool is_tuple = value->type->name[0] == '(';
    if (!is_tuple)
        print_type_name(printer, value->type->bare);
    if (is_tuple || (first && strcmp(first, "__0") == 0))
        print_stored_children(
            printer, value,
            &(struct punctuation){.open = *open == ' ' && !is_tuple ? " (" : "(", .close = ")"});
    else if (fields->count)
        print_stored_children(printer, value, &(struct punctuation){open, "}", .after_name = ": "});
}

static bool print_enum(struct printer *printer, clew_value *value)
{
    struct variants *variants = value->type->layout;
    clew_value *variant = active_variant(value);
    if (variant) {
        print_struct(printer, variant, "{");
        return true;
    }
    print_type_name(printer, value->type->bare);
    if (variants->discriminant.die.tag) {
        write_string(printer->writer, " {discriminant: ");
        print_value(printer, value_member(value, &variants->discriminant));
        write_char(printer->writer, '}');
    }
    return true;
}

const struct view rust_enum_view = {CLEW_KIND_HOLDER, .each_child = each_in_variant,
                                    variant_content, print_enum};

static void recognize(clew_target *target, struct type *type, struct arena *arena)
{
    if (type->bare != type || type->kind != CLEW_KIND_STRUCT)
        return;
    clew_die part = type_members(target, type)->variant_part;
    if (!part.tag)
        type->view = rust_library_view(target, type);
    else if ((type->layout = read_variants(target, type, part, arena)))
        type->view = &rust_enum_view;
}

/* A reference says little by itself, unless it is that of a trait object to its vtable. */
static bool wants_referent(const struct printer *printer, const clew_value *pointer)
{
    return pointer->type->name[0] == '&' && !printer->options.format &&
           !(printer->options.flags & (CLEW_PRINT_BRIEF | CLEW_PRINT_POINTER_TYPE)) &&
           !(pointer->name && strcmp(pointer->name, "vtable") == 0);
}

/* A box owns its content, so that is part of the value. */
static bool print_with_pointee(struct printer *printer, clew_value *pointer)
{
    bool is_wanted = string_starts_with(pointer->type->name, "alloc::boxed::Box<") ||
                     wants_referent(printer, pointer);
    uint64_t address;
    if (!is_wanted || !value_word(pointer, &address))
        return false;
    write_hex(printer->writer, address, 1);
    write_string(printer->writer, " -> ");
    print_pointee(printer, value_dereference(pointer));
    return true;
}

static bool print_rust(struct printer *printer, clew_value *value)
{
    const struct type *type = value->type;
    if (type->kind == CLEW_KIND_POINTER)
        return !(printer->options.flags & CLEW_PRINT_RAW) && print_with_pointee(printer, value);
    if (kind_is_record(type->kind) && type->view == &rust_enum_view)
        print_enum(printer, value);
    else if (kind_is_record(type->kind))
        print_struct(printer, value, " {");
    else if (type->kind == CLEW_KIND_ARRAY)
        print_stored_children(printer, value,
                              &(struct punctuation){"[", "]", .folds_repeats = true});
    else if (type->kind == CLEW_KIND_INTEGER && !type->size)
        print_type_name(printer, type);
    else
        return false;
    return true;
}

const struct language language_rust = {
    .id = CLEW_LANGUAGE_RUST, .recognize = recognize, .print = print_rust};
