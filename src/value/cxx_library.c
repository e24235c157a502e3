/*
 * libstdc++, written as its own printers for gdb write it. Layouts come from DWARF, so a class
 * of the same name from another library is shown as it is stored.
 */
#include "base/escape.h"
#include "query/types.h"
#include "value/cxx.h"

#define LOCAL_BUFFER_SIZE 16
#define LONGEST_TUPLE 64

static bool is_named(clew_die scope, const char *name)
{
    const char *own = clew_die_name(scope);
    return own && strcmp(own, name) == 0;
}

void print_template_name(struct printer *printer, const struct type *type)
{
    write_string(printer->writer,
                 is_named(qualifier_of(type->bare->die), "__cxx11") ? "std::__cxx11::" : "std::");
    write_escaped_span(printer->writer,
                       (struct span){(const uint8_t *)type->name, strcspn(type->name, "<")});
}

/* clang leaves all or part of std::string to the library's own debug info. Its ABI is fixed. */
static clew_value *string_characters(clew_value *string)
{
    clew_target *target = string->target;
    struct type *character = type_argument(target, string->type, 0);
    struct type *pointer =
        type_pointer_to(target, character ? character : type_basic(target, BASIC_CHAR));
    clew_value *start = value_part(string, pointer, 0);
    uint64_t address, length;
    if (!start)
        return NULL;
    /* Before C++11, the length, the capacity and a count of users came ahead of the characters. */
    bool is_read = string->type->size > pointer->size
                       ? value_word(value_part(string, pointer, pointer->size), &length)
                       : value_word(start, &address) &&
                             target_read_word(target, address - 3 * pointer->size, &length);
    return is_read ? value_array_from(start, NULL, length) : NULL;
}

static clew_value *viewed_characters(clew_value *view)
{
    uint64_t length;
    return value_field_word(view, "_M_len", &length)
               ? value_array_from(value_field(view, "_M_str"), NULL, length)
               : NULL;
}

static bool count_up_to(clew_value *vector, const char *end_path, uint64_t *count)
{
    clew_value *start = value_path(vector, "_M_impl._M_start");
    struct type *element = start ? type_target(vector->target, start->type) : NULL;
    uint64_t from, to;
    if (!element || !element->size || !value_word(start, &from) ||
        !value_word(value_path(vector, end_path), &to))
        return false;
    *count = (to - from) / element->size;
    return from <= to;
}

static clew_value *vector_elements(clew_value *vector)
{
    uint64_t length;
    return count_up_to(vector, "_M_impl._M_finish", &length)
               ? value_array_from(value_path(vector, "_M_impl._M_start"), NULL, length)
               : NULL;
}

static void print_sized(struct printer *printer, clew_value *vector, const char *name,
                        uint64_t length, uint64_t capacity)
{
    write_string(printer->writer, name);
    write_string(printer->writer, " of length ");
    write_decimal(printer->writer, length);
    write_string(printer->writer, ", capacity ");
    write_decimal(printer->writer, capacity);
    if (length)
        print_children(printer, vector, &(struct punctuation){.open = " = {", .close = "}"});
}

static bool print_vector(struct printer *printer, clew_value *vector)
{
    uint64_t length, capacity;
    if (!count_up_to(vector, "_M_impl._M_finish", &length) ||
        !count_up_to(vector, "_M_impl._M_end_of_storage", &capacity))
        return false;
    print_sized(printer, vector, "std::vector", length, capacity);
    return true;
}

static bool bits_up_to(clew_value *vector, const char *end_path, uint64_t *count)
{
    uint64_t from, to;
    if (!value_word(value_path(vector, "_M_impl._M_start._M_p"), &from) ||
        !value_word(value_path(vector, end_path), &to))
        return false;
    *count = 8 * (to - from);
    return from <= to;
}

static bool count_bits(clew_value *vector, uint64_t *count)
{
    uint64_t last;
    if (!bits_up_to(vector, "_M_impl._M_finish._M_p", count) ||
        !value_word(value_path(vector, "_M_impl._M_finish._M_offset"), &last))
        return false;
    *count += last;
    return true;
}

/* Each is a bit field, so that it can be assigned. */
static void each_bit(clew_value *vector, struct visit *visit)
{
    clew_value *words = value_dereference(value_path(vector, "_M_impl._M_start._M_p"));
    struct type *boolean = type_basic(vector->target, BASIC_BOOL);
    uint64_t count, index = visit->skipped;
    if (!words || !count_bits(vector, &count))
        return;
    uint64_t mirror = target_is_big_endian(vector->target) ? 8 * words->type->size - 1 : 0;
    for (visit->skipped = 0; index < count; index++) {
        clew_value *bit = value_part(words, boolean, (index ^ mirror) / 8);
        if (bit) {
            bit->bit_offset += (index ^ mirror) % 8;
            bit->bit_size = 1;
        }
        if (!visit_child(visit, (clew_child){.value = bit}))
            return;
    }
}

static bool print_bits(struct printer *printer, clew_value *vector)
{
    uint64_t length, capacity;
    if (!count_bits(vector, &length) || !bits_up_to(vector, "_M_impl._M_end_of_storage", &capacity))
        return false;
    print_sized(printer, vector, "std::vector<bool>", length, capacity);
    return true;
}

static clew_value *array_elements(clew_value *array)
{
    clew_value *elements = value_field(array, "_M_elems");
    return clew_value_kind_of(elements) == CLEW_KIND_ARRAY ? elements : NULL;
}

/* Its base is empty, and of no interest. */
static void each_in_pair(clew_value *pair, struct visit *visit)
{
    if (visit_child(visit, (clew_child){"first", .value = value_field(pair, "first")}))
        visit_child(visit, (clew_child){"second", .value = value_field(pair, "second")});
}

static bool print_pair(struct printer *printer, clew_value *pair)
{
    print_children(printer, pair, &c_punctuation);
    return true;
}

/* A tuple is a chain of bases, each of which has the rest and then one element. */
static void each_in_tuple(clew_value *tuple, struct visit *visit)
{
    for (int i = 0; tuple && i < LONGEST_TUPLE; i++) {
        const struct members *members = type_members(tuple->target, tuple->type);
        clew_value *rest = NULL;
        for (size_t j = 0; j < members->count && members->items[j].stated.is_base; j++) {
            clew_value *base = value_member(tuple, &members->items[j]);
            clew_value *head = value_field(base, "_M_head_impl");
            if (!base || !string_starts_with(base->type->name, "_Head_base<"))
                rest = base;
            else if (!visit_child(visit, (clew_child){.value = head ? head : base}))
                return;
        }
        tuple = rest;
    }
}

static bool print_tuple(struct printer *printer, clew_value *tuple)
{
    if (!clew_value_element(tuple, 0))
        return false;
    print_children(
        printer, tuple,
        &(struct punctuation){"std::tuple containing = {", "}", .numbers_elements = true});
    return true;
}

static const struct view string_view = {CLEW_KIND_STRING, .as_array = string_characters};
static const struct view string_view_view = {CLEW_KIND_STRING, .as_array = viewed_characters};
static const struct view vector_view = {CLEW_KIND_SEQUENCE, vector_elements, .print = print_vector};
static const struct view bits_view = {CLEW_KIND_SEQUENCE, .count = count_bits, each_bit,
                                      .print = print_bits};
static const struct view array_view = {CLEW_KIND_SEQUENCE, .as_array = array_elements};
static const struct view pair_view = {CLEW_KIND_STRUCT, .each_child = each_in_pair,
                                      .print = print_pair};
static const struct view tuple_view = {CLEW_KIND_SEQUENCE, .each_child = each_in_tuple,
                                       .print = print_tuple};

static const struct {
    const char *prefix;
    const struct view *view;
} templates[] = {
    {"basic_string<", &string_view},
    {"basic_string_view<", &string_view_view},
    {"vector<bool,", &bits_view},
    {"vector<", &vector_view},
    {"array<", &array_view},
    {"map<", &cxx_map_view},
    {"multimap<", &cxx_map_view},
    {"set<", &cxx_set_view},
    {"multiset<", &cxx_set_view},
    {"unordered_map<", &cxx_hash_map_view},
    {"unordered_multimap<", &cxx_hash_map_view},
    {"unordered_set<", &cxx_hash_set_view},
    {"unordered_multiset<", &cxx_hash_set_view},
    {"list<", &cxx_list_view},
    {"forward_list<", &cxx_list_view},
    {"deque<", &cxx_deque_view},
    {"__normal_iterator<", &cxx_iterator_view},
    {"_Rb_tree_iterator<", &cxx_iterator_view},
    {"_Rb_tree_const_iterator<", &cxx_iterator_view},
    {"_List_iterator<", &cxx_iterator_view},
    {"_List_const_iterator<", &cxx_iterator_view},
    {"_Node_iterator<", &cxx_iterator_view},
    {"_Node_const_iterator<", &cxx_iterator_view},
    {"_Deque_iterator<", &cxx_iterator_view},
    {"pair<", &pair_view},
    {"tuple<", &tuple_view},
    {"unique_ptr<", &cxx_owner_view},
    {"shared_ptr<", &cxx_owner_view},
    {"weak_ptr<", &cxx_owner_view},
    {"optional<", &cxx_optional_view},
    {"variant<", &cxx_variant_view},
};

static void recognize(clew_target *target, struct type *type, struct arena *arena)
{
    (void)arena;
    if (type->bare != type || type->kind != CLEW_KIND_STRUCT)
        return;
    size_t i = 0;
    while (i < COUNT_OF(templates) && !string_starts_with(type->name, templates[i].prefix))
        i++;
    if (i == COUNT_OF(templates))
        return;
    clew_die scope = qualifier_of(type->die);
    bool has_new_abi = is_named(scope, "__cxx11");
    if (has_new_abi || is_named(scope, "__detail"))
        scope = qualifier_of(scope);
    if (!is_named(scope, "std") && !is_named(scope, "__gnu_cxx"))
        return;
    if (!type->is_incomplete) {
        type->view = templates[i].view;
    } else if (has_new_abi && string_starts_with(type->name, "basic_string<char,")) {
        type->view = &string_view;
        type->size = 2 * (uint64_t)target_arch(target)->address_size + LOCAL_BUFFER_SIZE;
    }
}

const struct language language_cxx = {.id = CLEW_LANGUAGE_CXX, .recognize = recognize};
