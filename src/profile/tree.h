/* Weights by path. Stacks share their outer frames, so a tree holds them in little memory. */
#pragma once

#include "base/table.h"

struct weight {
    uint64_t samples;
    uint64_t period;
};

static inline void weight_add(struct weight *sum, struct weight weight)
{
    sum->samples += weight.samples;
    sum->period += weight.period;
}

struct node {
    uint32_t parent; /* always an earlier node */
    uint32_t key;
    struct weight own; /* of the paths that end here */
};

#define TREE_ROOT 0
#define RECENT_DEPTHS 128

/* A zeroed one is empty. */
struct tree {
    struct node *nodes;
    uint32_t count;    /* with the root, unless it is empty */
    uint32_t capacity; /* a power of two; there are twice as many slots */
    uint32_t *slots;
    uint32_t recent[RECENT_DEPTHS]; /* the last node that was found at each depth */
    struct arena arena;
    bool exhausted;
};

/* The parent's child of that key, which is added if it is new. TREE_ROOT if there is no memory. */
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t key);

/* The same, quicker for a path that starts as the last one did. */
static inline uint32_t tree_child_at(struct tree *tree, size_t depth, uint32_t parent, uint32_t key)
{
    uint32_t node = tree->recent[depth % RECENT_DEPTHS];
    if (node && tree->nodes[node].key == key && tree->nodes[node].parent == parent)
        return node;
    return tree->recent[depth % RECENT_DEPTHS] = tree_child(tree, parent, key);
}

static inline void tree_release(struct tree *tree)
{
    arena_release(&tree->arena);
    *tree = (struct tree){0};
}
