#include "value/leaves.h"

#include "query/types.h"
#include "value/number.h"
#include "value/rust.h"

/* It also bounds the recursion, since damaged DWARF can make a struct its own member. */
#define MOST_STEPS 500

struct search {
    clew_target *target;
    struct leaves *leaves;
    unsigned steps;
};

static void add_type(struct search *search, struct type *type, uint64_t offset);

static void add_leaf(struct leaves *leaves, struct leaf model, uint64_t offset, uint64_t size)
{
    if (leaves->count < MOST_LEAVES && size && size <= LARGEST_IN_REGISTERS &&
        offset <= LARGEST_IN_REGISTERS - size)
        leaves->items[leaves->count++] =
            (struct leaf){(uint8_t)offset, (uint8_t)size, model.kind, model.is_signed};
    else
        leaves->is_doubtful = true;
}

static void add_scalar(struct search *search, const struct type *type, uint64_t offset)
{
    enum leaf_kind kind = kind_is_address(type->kind) ? LEAF_POINTER : LEAF_INTEGER;
    if (type->kind == CLEW_KIND_FLOAT)
        kind = real_format_of(search->target, type).has_integer_bit ? LEAF_X87 : LEAF_REAL;
    else if (type->is_vector)
        kind = LEAF_VECTOR;
    search->leaves->is_doubtful |= type->kind == CLEW_KIND_VOID;
    /* clang returns a class that holds a nullptr_t in memory, and gcc in registers. */
    search->leaves->is_doubtful |=
        search->steps > 1 && type->bare->die.tag == DW_TAG_unspecified_type;
    search->leaves->needs_memory |= type->size && offset % type->size;
    add_leaf(search->leaves, (struct leaf){.kind = kind, .is_signed = type->is_signed}, offset,
             type->size);
}

static void add_members(struct search *search, struct type *record, uint64_t offset)
{
    struct leaves *leaves = search->leaves;
    enum cxx_copying copying = cxx_copying_of(record);
    leaves->needs_memory |= copying == KEEPS_ITS_ADDRESS;
    leaves->is_doubtful |= copying == COPIED_IN_DOUBT || record->is_incomplete;
    const struct members *members = type_members(search->target, record);
    uint64_t end = 0;
    for (struct member *member = members->items; member < members->items + members->count;
         member++) {
        const clew_member *stated = &member->stated;
        struct type *type = member_type(search->target, record, member);
        uint64_t start = stated->bit_offset / 8;
        if (stated->is_static || !type)
            continue;
        if (stated->bit_size) {
            end = (stated->bit_offset + stated->bit_size + 7) / 8;
            add_leaf(leaves, (struct leaf){.kind = LEAF_INTEGER}, offset + start, end - start);
            continue;
        }
        if (type->size && start >= end + type->size && record->language != &language_rust)
            add_leaf(leaves, (struct leaf){.kind = LEAF_GAP}, offset + end, start - end);
        add_type(search, type, offset + start);
        end = max_u64(end, start + type->size);
    }
}

static bool are_alike(struct leaf a, struct leaf b)
{
    return a.offset == b.offset && a.size == b.size && a.kind == b.kind &&
           a.is_signed == b.is_signed;
}

/*
 * A Rust enum is like a struct if only one variant has fields, or if each has the same one scalar
 * after the tag. A tag that is kept in a field's spare values has no place of its own.
 */
static void add_variants(struct search *search, struct type *type, uint64_t offset)
{
    struct leaves *leaves = search->leaves;
    struct variants *variants = type->layout;
    bool has_tag = variants->discriminant.die.tag;
    for (size_t i = 0; i < variants->count; i++)
        has_tag &= !variants->items[i].is_default;
    if (has_tag)
        add_type(search, member_type(search->target, type, &variants->discriminant),
                 offset + variants->discriminant.stated.bit_offset / 8);
    size_t first = leaves->count;
    for (size_t i = 0; i < variants->count; i++) {
        size_t before = leaves->count;
        add_type(search, member_type(search->target, type, &variants->items[i].member), offset);
        if (before == first || leaves->count == before)
            continue;
        if (has_tag && leaves->count == first + 2 &&
            are_alike(leaves->items[first], leaves->items[before]))
            leaves->count--;
        else
            leaves->is_more_than_fields = true;
    }
}

static void add_type(struct search *search, struct type *type, uint64_t offset)
{
    struct leaves *leaves = search->leaves;
    if (!type || ++search->steps > MOST_STEPS) {
        leaves->is_doubtful = true;
        return;
    }
    leaves->is_more_than_fields |= type->kind == CLEW_KIND_ARRAY || type->kind == CLEW_KIND_UNION;
    if (type->view == &rust_enum_view) {
        add_variants(search, type, offset);
    } else if (kind_is_record(type->kind)) {
        add_members(search, type, offset);
    } else if ((type->kind == CLEW_KIND_ARRAY && !type->is_vector) ||
               type->kind == CLEW_KIND_COMPLEX) {
        struct type *part = type_target(search->target, type);
        for (uint64_t done = 0; part && done < type->size && !leaves->is_doubtful;
             done += part->size)
            add_type(search, part, offset + done);
    } else if (type->size || type->language != &language_rust) {
        add_scalar(search, type, offset);
    }
}

void find_leaves(clew_target *target, struct type *type, struct leaves *leaves)
{
    *leaves = (struct leaves){.needs_memory = type->size > LARGEST_IN_REGISTERS};
    if (!leaves->needs_memory)
        add_type(&(struct search){target, leaves, 0}, type, 0);
}
