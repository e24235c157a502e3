/* Rust's VecDeque, and its hashed and ordered maps and sets. */
#include "value/rust.h"

#define CONTROL_BYTES_AT_ONCE 64
#define SLOT_IS_EMPTY 0x80
#define TALLEST_TREE 32

struct ring {
    uint64_t first;
    uint64_t length;
    uint64_t capacity;
};

/* Until 1.67 it had the indices of its two ends, and `head` was the other one. */
static bool read_ring(clew_value *deque, struct ring *ring)
{
    uint64_t head;
    if (!value_field_word(deque, "head", &head) ||
        !value_word(rust_buffer_field(deque, "cap"), &ring->capacity))
        return false;
    if (value_field_word(deque, "tail", &ring->first)) {
        ring->length = (head - ring->first) & (ring->capacity - 1);
        return true;
    }
    ring->first = head;
    return value_field_word(deque, "len", &ring->length);
}

static bool count_ring(clew_value *deque, uint64_t *count)
{
    struct ring ring = {0};
    bool is_read = read_ring(deque, &ring);
    *count = ring.length;
    return is_read;
}

static void each_in_ring(clew_value *deque, struct visit *visit)
{
    struct ring ring;
    struct type *item = type_argument(deque->target, deque->type, 0);
    uint64_t buffer, index = visit->skipped;
    if (!item || !read_ring(deque, &ring) || !value_word(rust_buffer_field(deque, "ptr"), &buffer))
        return;
    for (visit->skipped = 0; index < ring.length; index++) {
        uint64_t slot = (ring.first + index) % max_u64(ring.capacity, 1);
        if (!visit_item(visit, deque->target, item, buffer + slot * item->size, NULL, NULL))
            return;
    }
}

static clew_value *raw_table(clew_value *container)
{
    clew_value *of_map = value_path(container, "base.table");
    return of_map ? of_map : value_path(container, "base.map.table");
}

static bool count_hashed(clew_value *container, uint64_t *count)
{
    return value_word(value_path(raw_table(container), "table.items"), count);
}

/* A control byte for each slot, and the slots below those, last first. A set's keys lead theirs. */
static void each_hashed(clew_value *container, struct visit *visit)
{
    clew_target *target = container->target;
    clew_value *table = raw_table(container);
    struct type *pair = table ? type_argument(target, table->type, 0) : NULL;
    bool is_map = clew_value_kind_of(container) == CLEW_KIND_MAP;
    struct type *item = is_map ? pair : type_argument(target, container->type, 0);
    uint64_t controls, mask, left;
    if (!pair || !count_hashed(container, &left) ||
        !value_word(value_path(table, "table.bucket_mask"), &mask) ||
        !value_word(rust_unwrapped(value_path(table, "table.ctrl")), &controls))
        return;
    uint8_t bytes[CONTROL_BYTES_AT_ONCE];
    for (uint64_t slot = 0; left && slot <= mask && slot < 4 * MOST_LINKS; slot++) {
        if (slot % sizeof bytes == 0 && !target_read(target, controls + slot, bytes,
                                                     min_u64(mask - slot, sizeof bytes - 1) + 1))
            return;
        if (bytes[slot % sizeof bytes] & SLOT_IS_EMPTY)
            continue;
        left--;
        if (!visit_item(visit, target, item, controls - (slot + 1) * pair->size,
                        is_map ? "__0" : NULL, "__1"))
            return;
    }
}

static clew_value *tree_map(clew_value *container)
{
    return clew_value_kind_of(container) == CLEW_KIND_MAP ? container
                                                          : value_field(container, "map");
}

static bool count_tree(clew_value *container, uint64_t *count)
{
    return value_field_word(tree_map(container), "length", count);
}

struct tree_walk {
    struct visit *visit;
    struct type *key;
    struct type *value; /* NULL in a set */
    uint64_t left;
};

static clew_value *slot_of(clew_value *node, const char *array, struct type *type, uint64_t index)
{
    return value_part(value_field(node, array), type, index * type->size);
}

/* An inner node is a leaf and then the addresses of its children. */
static bool each_under(struct tree_walk *walk, clew_value *node, uint64_t height)
{
    uint64_t length, address;
    clew_value *keys = value_field(node, "keys");
    if (!keys || !value_field_word(node, "len", &length) || !length ||
        length > keys->type->length || !clew_value_address(node, &address))
        return false;
    for (uint64_t i = 0;; i++) {
        uint64_t child = height ? word_or_zero(node->target, address + node->type->size, i) : 0;
        if (height && !each_under(walk, value_at(node->target, node->type, child), height - 1))
            return false;
        if (i == length)
            return true;
        clew_child entry = {.value = slot_of(node, "keys", walk->key, i)};
        if (walk->value)
            entry =
                (clew_child){.key = entry.value, .value = slot_of(node, "vals", walk->value, i)};
        if (!walk->left-- || !visit_child(walk->visit, entry))
            return false;
    }
}

static void each_in_tree(clew_value *container, struct visit *visit)
{
    clew_value *root = clew_value_pointee(value_field(tree_map(container), "root"));
    struct tree_walk walk = {visit, .key = type_argument(container->target, container->type, 0)};
    uint64_t height;
    if (clew_value_kind_of(container) == CLEW_KIND_MAP)
        walk.value = type_argument(container->target, container->type, 1);
    if (!walk.key || !count_tree(container, &walk.left) ||
        !value_field_word(root, "height", &height) || height > TALLEST_TREE)
        return;
    walk.left = min_u64(walk.left, MOST_LINKS);
    each_under(&walk, value_dereference(rust_unwrapped(value_field(root, "node"))), height);
}

const struct view rust_ring_view = {CLEW_KIND_SEQUENCE, .count = count_ring, each_in_ring,
                                    .print = rust_print_sized};
const struct view rust_map_view = {CLEW_KIND_MAP, .count = count_hashed, each_hashed,
                                   .print = rust_print_sized};
const struct view rust_set_view = {CLEW_KIND_SEQUENCE, .count = count_hashed, each_hashed,
                                   .print = rust_print_sized};
const struct view rust_tree_map_view = {CLEW_KIND_MAP, .count = count_tree, each_in_tree,
                                        .print = rust_print_sized};
const struct view rust_tree_set_view = {CLEW_KIND_SEQUENCE, .count = count_tree, each_in_tree,
                                        .print = rust_print_sized};
