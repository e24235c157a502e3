/* What types are made of. */
#include "query/types.h"

#include "dwarf/operations.h"
#include "dwarf/type_size.h"

static const unsigned type_tags[] = {
    DW_TAG_structure_type, DW_TAG_class_type,      DW_TAG_union_type,     DW_TAG_enumeration_type,
    DW_TAG_typedef,        DW_TAG_base_type,       DW_TAG_interface_type, DW_TAG_array_type,
    DW_TAG_pointer_type,   DW_TAG_subroutine_type,
};

bool is_type_tag(unsigned tag)
{
    for (size_t i = 0; i < COUNT_OF(type_tags); i++) {
        if (type_tags[i] == tag)
            return true;
    }
    return false;
}

const char *type_keyword(unsigned tag)
{
    switch (tag) {
    case DW_TAG_structure_type:
        return "struct ";
    case DW_TAG_class_type:
        return "class ";
    case DW_TAG_union_type:
        return "union ";
    case DW_TAG_enumeration_type:
        return "enum ";
    default:
        return NULL;
    }
}

const char *type_qualifier(unsigned tag)
{
    switch (tag) {
    case DW_TAG_const_type:
        return "const";
    case DW_TAG_volatile_type:
        return "volatile";
    case DW_TAG_restrict_type:
        return "restrict";
    case DW_TAG_atomic_type:
        return "_Atomic";
    case DW_TAG_immutable_type:
        return "immutable";
    case DW_TAG_shared_type:
        return "shared";
    case DW_TAG_packed_type:
        return "packed";
    default:
        return NULL;
    }
}

/* C++ lets a class be declared as a struct, and the other way round. */
static void want_tag(clew_search *search, unsigned tag)
{
    size_t index = 0;
    while (type_tags[index] != tag)
        index++;
    bool is_class = tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
    search->tags = is_class ? type_tags : &type_tags[index];
    search->tag_count = is_class ? 2 : 1;
}

clew_search clew_type_search(const char *name)
{
    clew_search search = {.name = name, .tags = type_tags, .tag_count = COUNT_OF(type_tags)};
    for (size_t i = 0; type_keyword(type_tags[i]); i++) {
        if (string_starts_with(name, type_keyword(type_tags[i]))) {
            search.name = name + strlen(type_keyword(type_tags[i]));
            want_tag(&search, type_tags[i]);
        }
    }
    return search;
}

clew_die clew_dwarf_find_type(clew_dwarf *dwarf, const char *name)
{
    clew_search search = clew_type_search(name);
    search.definitions_only = search.outer_only = true;
    clew_die type = clew_dwarf_find_first(dwarf, &search);
    if (type.tag)
        return type;
    search.definitions_only = search.outer_only = false;
    clew_dies *all = clew_dwarf_find(dwarf, &search, NULL);
    for (size_t i = all ? all->count : 0; i-- > 0;) {
        if (!type.tag || is_declaration(type) || !is_declaration(all->items[i]))
            type = all->items[i];
    }
    clew_dies_free(all);
    return type;
}

static clew_die signed_type(clew_die type)
{
    clew_die target = clew_die_own_attribute(type, DW_AT_signature).die;
    return target.tag ? target : type;
}

clew_die clew_die_type(clew_die die)
{
    return signed_type(clew_die_attribute(die, DW_AT_type).die);
}

clew_die clew_type_strip(clew_die type)
{
    for (int i = 0; i < MOST_TYPE_DEPTH; i++) {
        if (type.tag != DW_TAG_typedef && type.tag != DW_TAG_template_alias &&
            !type_qualifier(type.tag))
            break;
        type = clew_die_type(type);
    }
    return type;
}

static clew_die search_definition(clew_die declaration, const char *name)
{
    clew_dwarf *dwarf = declaration.dwarf;
    clew_search search = {.name = name, .definitions_only = true, .outer_only = true};
    want_tag(&search, declaration.tag);
    uint64_t key = hash_bytes(search.tags[0], span_of_string(name));
    lock_acquire(&dwarf->lock);
    const clew_die *known = table_get(&dwarf->definitions, key);
    lock_release(&dwarf->lock);
    if (known)
        return *known;

    clew_die found = clew_dwarf_find_first(dwarf, &search);
    lock_acquire(&dwarf->lock);
    clew_die *kept = arena_copy(&dwarf->arena, &found, sizeof found);
    if (kept)
        table_put(&dwarf->definitions, key, kept, &dwarf->arena);
    lock_release(&dwarf->lock);
    return found;
}

static bool is_template_parameter(unsigned tag)
{
    return tag == DW_TAG_template_type_parameter || tag == DW_TAG_template_value_parameter ||
           tag == DW_TAG_GNU_template_parameter_pack || tag == DW_TAG_GNU_template_template_param;
}

bool is_named_in_full(clew_die declaration)
{
    const char *name = clew_die_name(declaration);
    return name && (strchr(name, '<') || !is_template_parameter(clew_die_child(declaration).tag));
}

clew_die clew_type_definition(clew_die type)
{
    type = signed_type(type);
    if (!type_keyword(type.tag) || !is_declaration(type) || !is_named_in_full(type))
        return type;
    char name[MOST_NAME_SIZE];
    struct writer writer = writer_to_string(name, sizeof name);
    write_string(&writer, "::");
    write_qualified_name(&writer, type);
    clew_die definition = search_definition(type, writer_string(&writer));
    return definition.tag ? definition : type;
}

bool clew_type_size(clew_die type, uint64_t *size)
{
    *size = 1;
    for (int i = 0; i < MOST_TYPE_DEPTH; i++) {
        struct query query;
        struct die die;
        if (!query_begin_at(&query, type, &die))
            break;
        bool is_known = type_measure(&die, query.work, size);
        query_end(&query);
        if (is_known)
            return true;
        clew_die stuck = public_die(type.dwarf, &die);
        type = clew_type_definition(stuck);
        if (dies_are_same(type, stuck))
            break;
    }
    *size = 0;
    return false;
}

static bool is_big_endian(clew_die die)
{
    return file_of(die.unit)->file->object.big_endian;
}

/* Version 2 has only expressions. Anything but an addition needs the object. */
static bool read_byte_offset(clew_die member, uint64_t *offset)
{
    clew_attribute location = clew_die_own_attribute(member, DW_AT_data_member_location);
    *offset = location.number;
    if (location.kind != CLEW_ATTRIBUTE_EXPRESSION)
        return location.kind == CLEW_ATTRIBUTE_ABSENT || is_constant(&location);
    struct cursor expression = value_block(member.unit, stored_value(&location));
    bool adds = cursor_u8(&expression) == DW_OP_plus_uconst;
    *offset = cursor_uleb(&expression);
    return adds && cursor_at_end(&expression) && !expression.failed;
}

/* DW_AT_bit_offset counts from the most significant bit of a unit of storage. */
static uint64_t bits_into_storage(clew_die child, const clew_member *member)
{
    clew_attribute from_start = clew_die_own_attribute(child, DW_AT_data_bit_offset);
    clew_attribute from_top = clew_die_own_attribute(child, DW_AT_bit_offset);
    if (is_constant(&from_start) || !is_constant(&from_top))
        return is_constant(&from_start) ? from_start.number : 0;
    if (is_big_endian(child))
        return from_top.number;
    uint64_t size = clew_die_own_attribute(child, DW_AT_byte_size).number;
    if (size == 0)
        clew_type_size(member->type, &size);
    return 8 * size - from_top.number - member->bit_size;
}

bool clew_die_member(clew_die child, clew_member *member)
{
    if (child.tag != DW_TAG_member && child.tag != DW_TAG_inheritance &&
        child.tag != DW_TAG_variable)
        return false;
    clew_attribute bits = clew_die_own_attribute(child, DW_AT_bit_size);
    *member = (clew_member){
        .name = clew_die_name(child),
        .type = clew_die_type(child),
        .bit_size = is_constant(&bits) ? bits.number : 0,
        .is_base = child.tag == DW_TAG_inheritance,
        .is_static = child.tag == DW_TAG_variable || is_declaration(child),
    };
    uint64_t offset;
    member->has_offset = !member->is_static && read_byte_offset(child, &offset);
    if (member->has_offset)
        member->bit_offset = 8 * offset + bits_into_storage(child, member);
    return true;
}

/* Compilers store a negative value in a signed form, so the form tells. */
bool clew_die_enumerator(clew_die child, clew_enumerator *enumerator)
{
    if (child.tag != DW_TAG_enumerator)
        return false;
    clew_attribute value = clew_die_own_attribute(child, DW_AT_const_value);
    *enumerator = (clew_enumerator){clew_die_name(child), value.number,
                                    .is_signed = value.kind == CLEW_ATTRIBUTE_SIGNED};
    if (value.kind == CLEW_ATTRIBUTE_BLOCK) {
        struct cursor bytes = value_block(child.unit, stored_value(&value));
        size_t size = min_u64(value.number, sizeof enumerator->value);
        size_t upper_size = min_u64(value.number - size, sizeof enumerator->upper);
        if (bytes.big_endian) {
            cursor_skip(&bytes, value.number - size - upper_size);
            enumerator->upper = cursor_uint(&bytes, upper_size);
        }
        enumerator->value = cursor_uint(&bytes, size);
        if (!bytes.big_endian)
            enumerator->upper = cursor_uint(&bytes, upper_size);
    }
    return true;
}

bool clew_die_dimension(clew_die child, clew_dimension *dimension)
{
    struct query query;
    struct die subrange;
    if (child.tag != DW_TAG_subrange_type || !query_begin_at(&query, child, &subrange))
        return false;
    dimension->has_length = dimension_length(&subrange, &dimension->length);
    if (!dimension->has_length)
        dimension->length = 0;
    query_end(&query);
    return true;
}
