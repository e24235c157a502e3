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

/* A zeroed one is empty. */
struct tree {
    struct node *nodes;
    uint32_t count;    /* with the root, unless it is empty */
    uint32_t capacity; /* a power of two; there are twice as many slots */
    uint32_t *slots;
    struct arena arena;
    bool exhausted;
};

/* The parent's child of that key, which is added if it is new. TREE_ROOT if there is no memory. */
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t key);

static inline void tree_release(struct tree *tree)
{
    arena_release(&tree->arena);
    *tree = (struct tree){0};
}
