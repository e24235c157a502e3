/* What a function has just returned, by the CPU's calling convention. */
#include <elf.h>

#include "query/types.h"
#include "value/frame.h"
#include "value/language.h"

#define MOST_LEAVES 16
#define WORD 8

/* DWARF's numbers. */
enum {
    RAX = 0,
    RDX = 1,
    XMM0 = 17,
    ST0 = 33,
    X0 = 0,
    V0 = 64
};

/* One of the scalars or vectors that a result is made of. */
struct leaf {
    uint64_t offset;
    uint64_t size;
    bool is_real;
    bool is_x87;
};

struct result {
    clew_target *target;
    struct type *type;
    struct leaf leaves[MOST_LEAVES];
    size_t leaf_count;
    unsigned steps;
    bool is_irregular; /* too large or misaligned for registers, or C++ may not copy its bits */
    bool is_more_than_fields; /* it has an array, a union or variants in it */
    struct piece pieces[4];
    size_t piece_count;
};

static bool is_copy_constructor(const struct type *class, clew_die function, const char *name)
{
    clew_die self = clew_die_child(function);
    while (self.tag && self.tag != DW_TAG_formal_parameter)
        self = clew_die_sibling(self);
    clew_die source = clew_die_type(clew_die_sibling(self));
    const char *copied = clew_die_name(clew_type_strip(clew_die_type(source)));
    return strncmp(class->name, name, strlen(name)) == 0 && copied &&
           !strcmp(copied, class->name) &&
           (source.tag == DW_TAG_reference_type || source.tag == DW_TAG_rvalue_reference_type);
}

/* clang says so. gcc leaves it to be seen from the constructors and the destructor. */
static bool keeps_its_address(const struct type *class)
{
    clew_attribute convention = clew_die_own_attribute(class->bare->die, DW_AT_calling_convention);
    if (convention.kind || class->language != &language_cxx)
        return convention.number == DW_CC_pass_by_reference;
    for (clew_die child = clew_die_child(class->bare->die); child.tag;
         child = clew_die_sibling(child)) {
        const char *name = child.tag == DW_TAG_subprogram ? clew_die_name(child) : NULL;
        if (clew_die_own_attribute(child, DW_AT_virtuality).number)
            return true;
        bool is_users = name && !clew_die_own_attribute(child, DW_AT_artificial).number &&
                        !clew_die_own_attribute(child, DW_AT_deleted).number &&
                        clew_die_own_attribute(child, DW_AT_defaulted).number != 1;
        if (is_users && (name[0] == '~' || is_copy_constructor(class, child, name)))
            return true;
    }
    return false;
}

static void add_leaf(struct result *result, struct leaf leaf)
{
    result->is_irregular |=
        result->leaf_count == MOST_LEAVES || !leaf.size || leaf.offset % leaf.size;
    if (!result->is_irregular)
        result->leaves[result->leaf_count++] = leaf;
}

static void flatten(struct result *result, struct type *type, uint64_t offset)
{
    clew_target *target = result->target;
    result->is_irregular |= !type || ++result->steps > 4 * MOST_TYPE_DEPTH;
    if (result->is_irregular)
        return;
    bool is_vector = clew_die_own_attribute(type->bare->die, DW_AT_GNU_vector).number;
    result->is_more_than_fields |= type->kind == CLEW_KIND_ARRAY || type->kind == CLEW_KIND_UNION ||
                                   type_members(target, type)->variant_part.tag;
    if (kind_is_record(type->kind)) {
        const struct members *members = type_members(target, type);
        result->is_irregular = keeps_its_address(type);

        for (struct member *member = members->items; member < members->items + members->count;
             member++) {
            uint64_t place = offset + member->stated.bit_offset / 8;
            if (member->stated.bit_size)
                add_leaf(result, (struct leaf){.offset = place, .size = 1});
            else if (!member->stated.is_static)
                flatten(result, member_type(target, type, member), place);
        }
    } else if ((type->kind == CLEW_KIND_ARRAY && !is_vector) || type->kind == CLEW_KIND_COMPLEX) {
        struct type *part = type_target(target, type);
        for (uint64_t done = 0; part && done < type->size && !result->is_irregular;
             done += part->size)
            flatten(result, part, offset + done);
    } else {
        bool is_real = type->kind == CLEW_KIND_FLOAT;
        add_leaf(result, (struct leaf){offset, type->size, is_real || is_vector,
                                       is_real && type->size > WORD && !strstr(type->name, "128")});
    }
}

static void add_register(struct result *result, uint64_t number, uint64_t size)
{
    result->pieces[result->piece_count++] =
        (struct piece){PIECE_REGISTER, .bit_size = 8 * size, .number = number};
}

/* False if it is in memory. */
static bool place_for_x86_64(struct result *result)
{
    const struct leaf *first = result->leaves;
    uint64_t size = result->type->size;
    if (result->is_irregular)
        return false;
    if (first->is_x87 && (result->leaf_count == 1 || result->type->kind == CLEW_KIND_COMPLEX)) {
        for (size_t i = 0; i < result->leaf_count; i++)
            add_register(result, ST0 + i, first->size);
        return true;
    }
    if (size > 2 * WORD)
        return false;
    if (result->leaf_count == 1 && first->is_real && first->size == size) {
        add_register(result, XMM0, size);
        return true;
    }
    uint64_t integer = RAX, real = XMM0;
    for (uint64_t start = 0; start < size; start += WORD) {
        bool is_real = true;
        for (const struct leaf *leaf = first; leaf < first + result->leaf_count; leaf++) {
            if (leaf->is_x87)
                return false;
            is_real &=
                leaf->is_real || leaf->offset >= start + WORD || leaf->offset + leaf->size <= start;
        }
        add_register(result, is_real ? real++ : integer++, min_u64(size - start, WORD));
    }
    return true;
}

static bool place_for_aarch64(struct result *result)
{
    const struct leaf *first = result->leaves;
    uint64_t size = result->type->size;
    bool is_homogeneous = !result->is_irregular && result->leaf_count && size <= 4 * first->size;
    for (size_t i = 0; i < result->leaf_count; i++)
        is_homogeneous &= first[i].is_real && first[i].size == first->size;
    for (uint64_t i = 0; is_homogeneous && i < size / first->size; i++)
        add_register(result, V0 + i, first->size);
    if (is_homogeneous || result->is_irregular || size > 2 * WORD)
        return is_homogeneous;
    for (uint64_t start = 0; start < size; start += WORD)
        add_register(result, X0 + start / WORD, min_u64(size - start, WORD));
    return true;
}

/*
 * Rust promises nothing. For years it has returned a scalar as C does, and a pair of scalars in a
 * register each; other aggregates have gone one way and another.
 */
static bool place_for_rust(struct result *result, bool is_x86)
{
    const struct leaf *leaves = result->leaves;
    if (result->is_irregular || result->is_more_than_fields || !result->leaf_count ||
        result->leaf_count > 2)
        return false;
    if (result->leaf_count == 1)
        return is_x86 ? place_for_x86_64(result) : place_for_aarch64(result);
    if (result->type->size > 2 * WORD)
        return false;
    uint64_t integer = is_x86 ? RAX : X0, real = is_x86 ? XMM0 : V0;
    const struct leaf *first = &leaves[leaves[0].offset != 0],
                      *second = &leaves[leaves[0].offset == 0];
    add_register(result, first->is_real ? real++ : integer++, second->offset);
    add_register(result, second->is_real ? real : integer, result->type->size - second->offset);
    return true;
}

/* Four words may be a pair of 128-bit numbers. */
static bool rust_returns_in_memory(const struct type *type)
{
    return type->size > 2 * WORD && type->size != 4 * WORD;
}

static clew_value *returned_value(clew_frame *frame, struct type *type, bool is_rust)
{
    clew_target *target = clew_frame_target(frame);
    struct result result = {.target = target, .type = type};
    uint16_t machine = target_arch(target)->machine;
    bool is_x86 = machine == EM_X86_64;
    uint64_t address;
    flatten(&result, type, 0);
    if ((is_x86 || machine == EM_AARCH64) && !type->is_incomplete) {
        if (is_rust  ? place_for_rust(&result, is_x86)
            : is_x86 ? place_for_x86_64(&result)
                     : place_for_aarch64(&result))
            return value_snapshot(value_in_pieces(frame, type, result.pieces, result.piece_count));
        /* Only x86-64 hands back the address of a result in memory. */
        if (is_x86 && (!is_rust || rust_returns_in_memory(type)) &&
            clew_frame_read_register(frame, RAX, &address))
            return value_at(target, type, address);
    }
    return value_missing(target, type, CLEW_VALUE_UNAVAILABLE);
}

clew_value_list clew_frame_returned(clew_frame *frame, clew_die function)
{
    if (!frame || function.tag != DW_TAG_subprogram)
        return (clew_value_list){0};
    clew_target *target = clew_frame_target(frame);
    const struct language *language = language_of(function, &language_c);
    if (language->returned)
        return language->returned(frame, function);
    struct type *type = type_in_language(target, clew_die_type(function), language);
    if (!type || type->kind == CLEW_KIND_VOID || (language == &language_rust && !type->size))
        return (clew_value_list){0};
    /* clang marks a function whose result or arguments it has optimized away. */
    bool is_unconventional =
        clew_die_attribute(function, DW_AT_calling_convention).number == DW_CC_nocall;
    clew_value *value = is_unconventional ? value_missing(target, type, CLEW_VALUE_UNAVAILABLE)
                                          : returned_value(frame, type, language == &language_rust);
    clew_value **items = value ? arena_copy(value_arena(target), &value, sizeof value) : NULL;
    return (clew_value_list){items, items != NULL};
}
