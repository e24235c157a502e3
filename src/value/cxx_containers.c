/* libstdc++'s trees, hash tables, lists and deques, and the iterators of all its containers. */
#include <elf.h>

#include "query/types.h"
#include "value/cxx.h"

#define TALLEST_TREE 128
#define DEQUE_BLOCK_SIZE 512

/* The words of a tree's node, after its colour. */
enum {
    PARENT = 1,
    LEFT,
    RIGHT,
    TREE_NODE_WORDS
};

/* DWARF does not say that a struct is packed, but its offsets and size mostly betray it. */
static uint64_t lowered_to_divide(uint64_t alignment, uint64_t number)
{
    return number ? min_u64(alignment, number & -number) : alignment;
}

static uint64_t alignment_of(clew_target *target, struct type *type, unsigned *left)
{
    const struct arch *arch = target_arch(target);
    if (!type || !*left)
        return 1;
    --*left;
    uint64_t alignment =
        max_u64(clew_die_own_attribute(type->bare->die, DW_AT_alignment).number, 1);
    if (type->kind == CLEW_KIND_ARRAY || type->kind == CLEW_KIND_COMPLEX)
        return type->is_vector ? type->size : alignment_of(target, type_target(target, type), left);
    if (!kind_is_record(type->kind))
        return arch->machine == EM_386 ? min_u64(type->size, arch->address_size) : type->size;
    const struct members *members = type_members(target, type);
    for (struct member *member = members->items; member < members->items + members->count;
         member++) {
        if (member->stated.is_static)
            continue;
        /* clang states a member's alignas only there. */
        alignment = max_u64(alignment, clew_die_own_attribute(member->die, DW_AT_alignment).number);
        uint64_t natural = alignment_of(target, member_type(target, type, member), left);
        uint64_t offset = member->stated.bit_size ? 0 : member->stated.bit_offset / 8;
        alignment = max_u64(alignment, lowered_to_divide(natural, offset));
    }
    return lowered_to_divide(alignment, type->size);
}

/* A walk over nodes that each have some links and then an item. */
struct nodes {
    clew_target *target;
    struct type *item;
    uint64_t item_offset;
    bool has_keys;
};

static struct nodes nodes_of(clew_value *container, struct type *item, uint64_t link_words)
{
    clew_target *target = container->target;
    unsigned left = 4 * MOST_TYPE_DEPTH;
    uint64_t offset = link_words * target_arch(target)->address_size;
    return (struct nodes){target, item,
                          align_up(offset, max_u64(alignment_of(target, item, &left), 1)),
                          clew_value_kind_of(container) == CLEW_KIND_MAP};
}

static bool visit_node(const struct nodes *nodes, uint64_t node, struct visit *visit)
{
    return visit_item(visit, nodes->target, nodes->item, node + nodes->item_offset,
                      nodes->has_keys ? "first" : NULL, "second");
}

static struct type *argument_of(clew_value *value, size_t index)
{
    return value ? type_argument(value->target, value->type, index) : NULL;
}

static bool count_tree(clew_value *container, uint64_t *count)
{
    return value_word(value_path(container, "_M_t._M_impl._M_node_count"), count);
}

static void each_in_tree(clew_value *container, struct visit *visit)
{
    struct nodes nodes =
        nodes_of(container, argument_of(value_field(container, "_M_t"), 1), TREE_NODE_WORDS);
    uint64_t node, count, path[TALLEST_TREE];
    if (!count_tree(container, &count) ||
        !value_word(value_path(container, "_M_t._M_impl._M_header._M_parent"), &node))
        return;
    size_t height = 0;
    for (count = min_u64(count, MOST_LINKS); count; count--) {
        for (; node && height < TALLEST_TREE; node = word_or_zero(nodes.target, node, LEFT))
            path[height++] = node;
        if (node || !height || !visit_node(&nodes, path[--height], visit))
            return;
        node = word_or_zero(nodes.target, path[height], RIGHT);
    }
}

static void each_in_chain(const struct nodes *nodes, uint64_t node, uint64_t end, uint64_t most,
                          struct visit *visit)
{
    for (most = min_u64(most, MOST_LINKS);
         most && node && node != end && visit_node(nodes, node, visit); most--)
        node = word_or_zero(nodes->target, node, 0);
}

static bool count_hashed(clew_value *container, uint64_t *count)
{
    return value_word(value_path(container, "_M_h._M_element_count"), count);
}

static void each_hashed(clew_value *container, struct visit *visit)
{
    struct nodes nodes = nodes_of(container, argument_of(value_field(container, "_M_h"), 1), 1);
    uint64_t first, count;
    if (count_hashed(container, &count) &&
        value_word(value_path(container, "_M_h._M_before_begin._M_nxt"), &first))
        each_in_chain(&nodes, first, 0, count, visit);
}

/* A list is a ring through its own header; a forward_list ends with NULL. */
static void each_in_list(clew_value *list, struct visit *visit)
{
    clew_value *ring = value_path(list, "_M_impl._M_node");
    struct nodes nodes = nodes_of(list, argument_of(list, 0), ring ? 2 : 1);
    uint64_t first, end = 0, count;
    if (!value_field_word(ring, "_M_size", &count))
        count = MOST_LINKS;
    clew_value_address(ring, &end);
    if (value_field_word(ring ? ring : value_path(list, "_M_impl._M_head"), "_M_next", &first))
        each_in_chain(&nodes, first, end, count, visit);
}

struct deque {
    struct type *item;
    uint64_t per_block;
    uint64_t blocks; /* where the first block's address is */
    uint64_t start;  /* counted in items, from the first block's first */
    uint64_t end;
};

static bool read_place(clew_value *iterator, const struct deque *deque, uint64_t *place)
{
    uint64_t block, first, current;
    if (!value_field_word(iterator, "_M_node", &block) ||
        !value_field_word(iterator, "_M_first", &first) ||
        !value_field_word(iterator, "_M_cur", &current))
        return false;
    *place =
        (block - deque->blocks) / target_arch(iterator->target)->address_size * deque->per_block +
        (current - first) / deque->item->size;
    return true;
}

static bool read_deque(clew_value *container, struct deque *deque)
{
    clew_value *start = value_path(container, "_M_impl._M_start");
    deque->item = argument_of(container, 0);
    if (!deque->item || !deque->item->size || !value_field_word(start, "_M_node", &deque->blocks))
        return false;
    deque->per_block = max_u64(DEQUE_BLOCK_SIZE / deque->item->size, 1);
    return read_place(start, deque, &deque->start) &&
           read_place(value_path(container, "_M_impl._M_finish"), deque, &deque->end) &&
           deque->start <= deque->end;
}

static bool count_deque(clew_value *container, uint64_t *count)
{
    struct deque deque = {0};
    bool is_read = read_deque(container, &deque);
    *count = deque.end - deque.start;
    return is_read;
}

static void each_in_deque(clew_value *container, struct visit *visit)
{
    struct deque deque;
    if (!read_deque(container, &deque) || visit->skipped >= deque.end - deque.start)
        return;
    uint64_t place = deque.start + visit->skipped;
    for (visit->skipped = 0; place < deque.end; place++) {
        uint64_t block = word_or_zero(container->target, deque.blocks, place / deque.per_block);
        if (!block || !visit_item(visit, container->target, deque.item,
                                  block + place % deque.per_block * deque.item->size, NULL, NULL))
            return;
    }
}

/* gcc leaves out the argument of a template that was first declared without a name for it. */
static struct type *item_type_of(clew_value *iterator)
{
    struct type *item = argument_of(iterator, 0);
    for (clew_die die = clew_die_child(iterator->type->bare->die); die.tag && !item;
         die = clew_die_sibling(die)) {
        const char *name = die.tag == DW_TAG_typedef ? clew_die_name(die) : NULL;
        if (name && strcmp(name, "reference") == 0)
            item = type_target(iterator->target, type_from_die(iterator->target, die));
    }
    return item;
}

static clew_value *item_of_node(clew_value *iterator, const char *field, uint64_t link_words)
{
    struct nodes nodes = nodes_of(iterator, item_type_of(iterator), link_words);
    uint64_t node;
    return value_field_word(iterator, field, &node) && node
               ? value_at(nodes.target, nodes.item, node + nodes.item_offset)
               : NULL;
}

static clew_value *item_of_iterator(clew_value *iterator)
{
    const char *name = iterator->type->name;
    if (string_starts_with(name, "_Rb_tree_"))
        return item_of_node(iterator, "_M_node", TREE_NODE_WORDS);
    if (string_starts_with(name, "_List_"))
        return item_of_node(iterator, "_M_node", 2);
    if (string_starts_with(name, "_Node_"))
        return item_of_node(iterator, "_M_cur", 1);
    return value_dereference(
        value_field(iterator, string_starts_with(name, "_Deque_") ? "_M_cur" : "_M_current"));
}

static bool print_counted(struct printer *printer, clew_value *container)
{
    const struct view *view = container->type->view;
    struct punctuation marks = c_punctuation;
    uint64_t count;
    if (!view->count(container, &count))
        return false;
    print_template_name(printer, container->type);
    write_string(printer->writer, " with ");
    write_decimal(printer->writer, count);
    write_string(printer->writer, count == 1 ? " element" : " elements");
    marks.open = " = {";
    marks.numbers_elements = view != &cxx_deque_view;
    if (count)
        print_children(printer, container, &marks);
    return true;
}

static bool print_list(struct printer *printer, clew_value *list)
{
    struct punctuation marks = {" = {", "}", .numbers_elements = true};
    if (clew_value_state_of(value_field(list, "_M_impl")))
        return false;
    bool is_empty = !clew_value_element(list, 0);
    write_string(printer->writer, is_empty ? "empty " : "");
    print_template_name(printer, list->type);
    if (!is_empty)
        print_children(printer, list, &marks);
    return true;
}

const struct view cxx_map_view = {CLEW_KIND_MAP, .count = count_tree, each_in_tree,
                                  .print = print_counted};
const struct view cxx_set_view = {CLEW_KIND_SEQUENCE, .count = count_tree, each_in_tree,
                                  .print = print_counted};
const struct view cxx_hash_map_view = {CLEW_KIND_MAP, .count = count_hashed, each_hashed,
                                       .print = print_counted};
const struct view cxx_hash_set_view = {CLEW_KIND_SEQUENCE, .count = count_hashed, each_hashed,
                                       .print = print_counted};
const struct view cxx_list_view = {CLEW_KIND_SEQUENCE, .each_child = each_in_list,
                                   .print = print_list};
const struct view cxx_deque_view = {CLEW_KIND_SEQUENCE, .count = count_deque, each_in_deque,
                                    .print = print_counted};

/* It is printed as it is stored, since one that is at the end leads to nothing. */
const struct view cxx_iterator_view = {CLEW_KIND_HOLDER, .content = item_of_iterator};
