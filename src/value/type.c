/* From DIEs to types. */
#include <stdlib.h>

#include "query/types.h"
#include "value/language.h"
#include "value/memory.h"

/* gcc and clang use it for complex integers. */
#define FIRST_VENDORS_ENCODING 0x80

/* The values of DW_AT_endianity. */
enum {
    DW_END_big = 1,
    DW_END_little = 2
};

#define DW_ORD_col_major 1

struct decoder {
    clew_target *target;
    struct module_values *module;
    struct type *type;
};

static clew_value_kind kind_of_encoding(uint64_t encoding)
{
    switch (encoding) {
    case DW_ATE_boolean:
        return CLEW_KIND_BOOLEAN;
    case DW_ATE_float:
        return CLEW_KIND_FLOAT;
    case DW_ATE_complex_float:
        return CLEW_KIND_COMPLEX;
    case DW_ATE_signed_char:
    case DW_ATE_unsigned_char:
    case DW_ATE_UTF:
        return CLEW_KIND_CHARACTER;
    case DW_ATE_imaginary_float:
    case DW_ATE_packed_decimal:
    case DW_ATE_signed_fixed:
    case DW_ATE_unsigned_fixed:
    case DW_ATE_decimal_float:
        return CLEW_KIND_VOID;
    default:
        return encoding < FIRST_VENDORS_ENCODING ? CLEW_KIND_INTEGER : CLEW_KIND_VOID;
    }
}

static bool has_signed_encoding(clew_die type)
{
    uint64_t encoding = clew_die_own_attribute(type, DW_AT_encoding).number;
    return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

static bool has_other_order(const clew_target *target, clew_die type)
{
    return clew_die_own_attribute(type, DW_AT_endianity).number ==
           (target_is_big_endian(target) ? DW_END_little : DW_END_big);
}

/* C has these as typedefs of integers, and g++ has the first two as integers. */
static void notice_wide_character(struct type *type, const char *name)
{
    if (type->kind == CLEW_KIND_INTEGER && name &&
        (!strcmp(name, "wchar_t") || !strcmp(name, "char8_t") || !strcmp(name, "char16_t") ||
         !strcmp(name, "char32_t")))
        type->kind = CLEW_KIND_CHARACTER;
}

static struct type *inner_type(const struct decoder *decoder)
{
    return type_in_language(decoder->target, clew_die_type(decoder->type->die),
                            decoder->type->language);
}

static struct type *new_part(const struct decoder *decoder, clew_value_kind kind)
{
    struct type *part = ARENA_NEW(decoder->module->arena, struct type);
    if (part)
        *part = (struct type){
            .kind = kind, .language = decoder->type->language, .bare = part, .name = ""};
    return part;
}

static void decode_base(const struct decoder *decoder)
{
    struct type *type = decoder->type;
    type->kind = kind_of_encoding(clew_die_own_attribute(type->die, DW_AT_encoding).number);
    type->is_signed = has_signed_encoding(type->die);
    type->is_swapped = has_other_order(decoder->target, type->die);
    uint64_t bits = clew_die_own_attribute(type->die, DW_AT_bit_size).number;
    /* The types that LLVM makes for conversions have names such as DW_ATE_signed_1, and no more. */
    if (!bits && string_starts_with(type->name, "DW_ATE_"))
        bits = strtoul(strrchr(type->name, '_') + 1, NULL, 10);
    type->precision =
        kind_is_integral(type->kind) && bits < min_u64(8 * type->size, 128) ? (uint8_t)bits : 0;
    notice_wide_character(type, type->name);
    if (type->kind == CLEW_KIND_COMPLEX && (type->target = new_part(decoder, CLEW_KIND_FLOAT))) {
        bool is_prefixed = string_starts_with(type->name, "complex ");
        type->target->name = is_prefixed                     ? type->name + strlen("complex ")
                             : strstr(type->name, "kind=16") ? "real(kind=16)"
                                                             : "float";
        type->target->size = type->size / 2;
        type->target->is_swapped = type->is_swapped;
    }
}

static void decode_enum(const struct decoder *decoder)
{
    struct type *type = decoder->type;
    clew_die underlying = clew_type_strip(clew_die_type(type->die));
    type->kind = CLEW_KIND_ENUM;
    type->is_signed = has_signed_encoding(underlying.tag ? underlying : type->die);
    type->is_swapped = has_other_order(decoder->target, type->die);
    if (underlying.tag)
        return;
    const struct members *members = type_members(decoder->target, type);
    for (size_t i = 0; i < members->enumerator_count; i++)
        type->is_signed |=
            members->enumerators[i].is_signed && (int64_t)members->enumerators[i].value < 0;
}

/* The subrange of an array that is so many levels inside it. Fortran lists the innermost first. */
static clew_die dimension_at(clew_die array, unsigned level, unsigned count)
{
    if (clew_die_own_attribute(array, DW_AT_ordering).number == DW_ORD_col_major)
        level = count - 1 - level;
    clew_die bound = clew_die_child(array);
    while (level--)
        bound = clew_die_sibling(bound);
    return bound;
}

/* A DIE with several dimensions is an array of arrays. */
static bool decode_dimension(const struct decoder *decoder, struct type *array, unsigned level,
                             unsigned count)
{
    clew_die bound = dimension_at(decoder->type->die, level, count);
    clew_dimension dimension = {0};
    clew_die_dimension(bound, &dimension);
    bool has_rows = level + 1 < count;
    array->kind = CLEW_KIND_ARRAY;
    array->target = has_rows ? new_part(decoder, CLEW_KIND_ARRAY) : inner_type(decoder);
    if (!array->target || (has_rows && !decode_dimension(decoder, array->target, level + 1, count)))
        return false;
    array->bound = bound;
    array->length = dimension.length;
    array->has_length = dimension.has_length &&
                        !__builtin_mul_overflow(array->length, array->target->size, &array->size);
    array->is_variable =
        array->target->is_variable ||
        (!dimension.has_length && (clew_die_attribute(bound, DW_AT_count).kind ||
                                   clew_die_attribute(bound, DW_AT_upper_bound).kind));
    return true;
}

static bool decode_array(const struct decoder *decoder)
{
    struct type *type = decoder->type;
    if (is_descriptor(type->die))
        return true;
    unsigned count = 1;
    for (clew_die next = clew_die_sibling(clew_die_child(type->die));
         next.tag == DW_TAG_subrange_type && count < MOST_TYPE_DEPTH; next = clew_die_sibling(next))
        count++;
    if (!decode_dimension(decoder, type, 0, count))
        return false;
    /* A vector of three has room for four. */
    type->is_vector = clew_die_own_attribute(type->die, DW_AT_GNU_vector).number;
    if (type->is_vector)
        type->size = max_u64(type->size, clew_die_own_attribute(type->die, DW_AT_byte_size).number);
    return true;
}

static bool decode_alias(const struct decoder *decoder)
{
    struct type *type = decoder->type;
    struct type *inner = inner_type(decoder);
    if (!inner)
        return false;
    const char *name = type->name;
    clew_die die = type->die;
    *type = *inner;
    type->die = die;
    notice_wide_character(type, name);
    return true;
}

static bool decode(const struct decoder *decoder)
{
    struct type *type = decoder->type;
    clew_die die = type->die;
    if (die.tag == DW_TAG_typedef || die.tag == DW_TAG_template_alias || type_qualifier(die.tag))
        return decode_alias(decoder);
    if (die.tag == DW_TAG_array_type)
        return decode_array(decoder);
    if (!type->is_incomplete)
        clew_type_size(die, &type->size);
    switch (die.tag) {
    case DW_TAG_base_type:
        decode_base(decoder);
        break;
    case DW_TAG_enumeration_type:
        decode_enum(decoder);
        break;
    case DW_TAG_pointer_type:
    case DW_TAG_unspecified_type:
        type->kind = CLEW_KIND_POINTER;
        type->points_to_record = type_keyword(clew_type_strip(clew_die_type(die)).tag) != NULL;
        break;
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        type->kind = CLEW_KIND_REFERENCE;
        break;
    case DW_TAG_ptr_to_member_type:
        type->kind = CLEW_KIND_INTEGER;
        type->is_signed = true;
        break;
    case DW_TAG_subroutine_type:
    case DW_TAG_subprogram:
        type->kind = CLEW_KIND_FUNCTION;
        break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
        type->kind = CLEW_KIND_STRUCT;
        break;
    case DW_TAG_union_type:
        type->kind = CLEW_KIND_UNION;
        break;
    default:
        break;
    }
    return true;
}

static NEVER_INLINE clew_die definition_in_any_module(clew_target *target, clew_die declaration)
{
    char name[MOST_NAME_SIZE];
    struct writer writer = writer_to_string(name, sizeof name);
    write_string(&writer, type_keyword(declaration.tag));
    write_string(&writer, "::");
    write_qualified_name(&writer, declaration);
    return type_die_named(target, declaration.dwarf->module, writer_string(&writer));
}

static bool is_only_declared(clew_die die)
{
    return type_keyword(die.tag) && is_declaration(die) &&
           !clew_die_own_attribute(die, DW_AT_byte_size).kind;
}

static struct type *new_type(clew_target *target, struct module_values *module, clew_die die,
                             const struct language *language)
{
    bool is_incomplete = is_only_declared(die);
    const char *name = die.tag == DW_TAG_subprogram ? NULL : clew_die_name(die);
    clew_die definition =
        is_incomplete && is_named_in_full(die) ? definition_in_any_module(target, die) : die;
    if (definition.tag && !dies_are_same(definition, die))
        return type_in_language(target, definition, language);
    struct decoder decoder = {target, module, ARENA_NEW(module->arena, struct type)};
    if (!decoder.type)
        return NULL;
    *decoder.type = (struct type){.language = language,
                                  .die = die,
                                  .bare = decoder.type,
                                  .name = name ? name : "",
                                  .is_incomplete = is_incomplete};
    return decode(&decoder) ? decoder.type : NULL;
}

struct type *type_in_language(clew_target *target, clew_die die, const struct language *language)
{
    static struct type void_type = {.language = &language_c, .bare = &void_type, .name = "void"};
    if (!die.tag)
        return &void_type;
    struct module_values *module = values_of_module(target, die.dwarf->module);
    struct type *type = module ? table_get(&module->types, die_key(die)) : NULL;
    if (type || !module)
        return type;
    if (module->type_depth >= MOST_TYPE_DEPTH)
        return &void_type;
    language = language_of(die, language);
    module->type_depth++;
    type = new_type(target, module, die, language);
    if (type && table_put(&module->types, die_key(die), type, module->arena) &&
        language->recognize && dies_are_same(type->die, die))
        language->recognize(target, type, module->arena);
    module->type_depth--;
    return type;
}

struct type *type_from_die(clew_target *target, clew_die die)
{
    return type_in_language(target, die, &language_cxx);
}

struct type *type_target(clew_target *target, struct type *type)
{
    if (!type)
        return NULL;
    type = type->bare;
    if (!type->target && type->die.tag &&
        (kind_is_address(type->kind) || type->kind == CLEW_KIND_FUNCTION))
        type->target = type_in_language(target, clew_die_type(type->die), type->language);
    return type->target;
}
