#include "profile/tree.h"

#define FIRST_CAPACITY 1024
#define MOST_NODES (1U << 30)

static ALWAYS_INLINE uint32_t *slot_for(const struct tree *tree, uint32_t parent, uint32_t key)
{
    uint32_t mask = 2 * tree->capacity - 1;
    for (uint32_t i = (uint32_t)(hash_word(0, (uint64_t)parent << 24 ^ key) >> 32);; i++) {
        uint32_t *slot = &tree->slots[i & mask];
        if (!*slot || (tree->nodes[*slot].parent == parent && tree->nodes[*slot].key == key))
            return slot;
    }
}

/* In an arena of its own, so that the smaller arrays go back to the kernel. */
static NEVER_INLINE bool enlarge(struct tree *tree)
{
    struct tree larger = {.capacity = tree->capacity ? 2 * tree->capacity : FIRST_CAPACITY,
                          .count = tree->count ? tree->count : 1};
    if (!tree->exhausted && tree->capacity < MOST_NODES) {
        larger.nodes = arena_alloc(&larger.arena, larger.capacity * sizeof(struct node));
        larger.slots = ARENA_ARRAY(&larger.arena, uint32_t, 2 * (size_t)larger.capacity);
    }
    if (!larger.nodes || !larger.slots) {
        arena_release(&larger.arena);
        tree->exhausted = true;
        return false;
    }
    larger.nodes[TREE_ROOT] = (struct node){0};
    for (uint32_t i = 1; i < tree->count; i++) {
        larger.nodes[i] = tree->nodes[i];
        *slot_for(&larger, tree->nodes[i].parent, tree->nodes[i].key) = i;
    }
    arena_release(&tree->arena);
    *tree = larger;
    return true;
}

uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t key)
{
    if (UNLIKELY(tree->count == tree->capacity) && !enlarge(tree))
        return TREE_ROOT;
    uint32_t *slot = slot_for(tree, parent, key);
    if (!*slot) {
        tree->nodes[tree->count] = (struct node){.parent = parent, .key = key};
        *slot = tree->count++;
    }
    return *slot;
}
