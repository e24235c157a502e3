/*
 * libstdc++, written as its own printers for gdb write it. Layouts come from DWARF, so a class
 * of the same name from another library is shown as it is stored.
 */
#include "base/escape.h"
#include "query/types.h"
#include "value/cxx.h"

#define LOCAL_BUFFER_SIZE 16
#define LONGEST_TUPLE 64

static const struct punctuation assigned_list = {.open = " = {", .close = "}"};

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

static uint64_t usual_string_size(const clew_target *target)
{
    return 2 * (uint64_t)target_arch(target)->address_size + LOCAL_BUFFER_SIZE;
}

static clew_value *counted_array(clew_value *record, const char *start, const char *count)
{
    uint64_t length;
    return value_word(value_path(record, count), &length)
               ? value_array_from(value_path(record, start), NULL, length)
               : NULL;
}

/*
 * clang leaves all or part of std::string to the library's own debug info. Its ABI is fixed, unless
 * its allocator has state, which comes first.
 */
static clew_value *string_characters(clew_value *string)
{
    clew_target *target = string->target;
    if (string->type->size != usual_string_size(target) &&
        string->type->size != target_arch(target)->address_size)
        return counted_array(string, "_M_dataplus._M_p", "_M_string_length");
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
    return counted_array(view, "_M_str", "_M_len");
}

static clew_value *path_characters(clew_value *path)
{
    clew_value *name = value_field(path, "_M_pathname");
    return name && name->type->view ? string_characters(name) : NULL;
}

static bool print_path(struct printer *printer, clew_value *path)
{
    clew_value *characters = path_characters(path);
    if (!characters)
        return false;
    write_string(printer->writer, "filesystem::path ");
    print_string(printer, characters);
    return true;
}

/* The first argument of its template that is a number. */
static uint64_t stated_extent(const struct type *type)
{
    clew_die child = clew_die_child(type->bare->die);
    while (child.tag && child.tag != DW_TAG_template_value_parameter)
        child = clew_die_sibling(child);
    return clew_die_own_attribute(child, DW_AT_const_value).number;
}

static clew_value *listed_elements(clew_value *list)
{
    return counted_array(list, "_M_array", "_M_len");
}

static clew_value *spanned_elements(clew_value *span)
{
    uint64_t extent = stated_extent(span->type);
    return extent == all_ones(target_arch(span->target)->address_size) || extent == UINT64_MAX
               ? counted_array(span, "_M_ptr", "_M_extent._M_extent_value")
               : value_array_from(value_field(span, "_M_ptr"), NULL, extent);
}

static bool print_with_length(struct printer *printer, clew_value *sequence)
{
    clew_value *elements = sequence->type->view->as_array(sequence);
    if (!elements)
        return false;
    print_template_name(printer, sequence->type);
    write_string(printer->writer, " of length ");
    write_decimal(printer->writer, elements->type->length);
    if (elements->type->length)
        print_children(printer, sequence, &assigned_list);
    return true;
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
        print_children(printer, vector, &assigned_list);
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
static const struct view path_view = {CLEW_KIND_STRING, path_characters, .print = print_path};
static const struct view span_view = {CLEW_KIND_SEQUENCE, spanned_elements,
                                      .print = print_with_length};
static const struct view listed_view = {CLEW_KIND_SEQUENCE, listed_elements,
                                        .print = print_with_length};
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
    {"span<", &span_view},
    {"initializer_list<", &listed_view},
    {"stack<", &cxx_adapter_view},
    {"queue<", &cxx_adapter_view},
    {"priority_queue<", &cxx_adapter_view},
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
    {"atomic<", &cxx_atomic_view},
    {"any", &cxx_any_view},
    {"path", &path_view},
};

static const struct view *view_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(templates); i++) {
        const char *prefix = templates[i].prefix;
        if (string_starts_with(name, prefix) && (strchr(prefix, '<') || !name[strlen(prefix)]))
            return templates[i].view;
    }
    return NULL;
}

static void recognize(clew_target *target, struct type *type, struct arena *arena)
{
    (void)arena;
    if (type->bare != type || type->kind != CLEW_KIND_STRUCT)
        return;
    const struct view *view = view_named(type->name);
    if (!view)
        return;
    clew_die scope = qualifier_of(type->die);
    bool has_new_abi = is_named(scope, "__cxx11");
    if (has_new_abi)
        scope = qualifier_of(scope);
    /* _GLIBCXX_DEBUG derives each container from the usual one, which it moves to __cxx1998. */
    if (is_named(scope, "__detail") || is_named(scope, "filesystem") ||
        is_named(scope, "__debug") || is_named(scope, "__cxx1998"))
        scope = qualifier_of(scope);
    if (!is_named(scope, "std") && !is_named(scope, "__gnu_cxx"))
        return;
    if (!type->is_incomplete) {
        type->view = view;
    } else if (has_new_abi && string_starts_with(type->name, "basic_string<char,") &&
               strstr(type->name, "std::allocator<")) {
        type->view = &string_view;
        type->size = usual_string_size(target);
    }
}

const struct language language_cxx = {.id = CLEW_LANGUAGE_CXX, .recognize = recognize};
