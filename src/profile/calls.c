#include "profile/calls.h"

#include <stdlib.h>

#include "base/sort.h"

static bool merge_by_name(struct tree *merged, const struct clew_profile *profile,
                          struct arena *scratch)
{
    const struct tree *tree = &profile->tree;
    struct site *const *sites = profile->sites.list.items;
    uint32_t *merged_as = ARENA_ARRAY(scratch, uint32_t, tree->count);
    for (uint32_t i = 1; merged_as && i < tree->count; i++) {
        const struct site *site = sites[tree->nodes[i].key];
        uint32_t node = merged_as[tree->nodes[i].parent];
        for (size_t frame = site->frame_count; frame-- > 0;)
            node = tree_child(merged, node, site->frames[frame].spelling->name->id);
        if (merged->exhausted || !merged->nodes)
            return false;
        weight_add(&merged->nodes[node].own, tree->nodes[i].own);
        merged_as[i] = node;
    }
    return merged_as != NULL;
}

static int compare_names(const void *a, const void *b)
{
    const struct name *left = *(const struct name *const *)a;
    const struct name *right = *(const struct name *const *)b;
    int order = strcmp(left->text, right->text);
    return order ? order : (int)left->origin - (int)right->origin;
}

struct ranked_node {
    uint64_t rank; /* of its name */
    uint64_t node;
};

static struct ranked_node *rank_nodes(const struct tree *tree, const struct vector *all_names,
                                      struct arena *scratch)
{
    const struct name **names = VECTOR_FREEZE(all_names, const struct name *, scratch);
    uint32_t *ranks = ARENA_ARRAY(scratch, uint32_t, all_names->count);
    struct ranked_node *nodes = ARENA_ARRAY(scratch, struct ranked_node, tree->count);
    if (!names || !ranks || !nodes)
        return NULL;
    qsort(names, all_names->count, sizeof *names, compare_names);
    for (uint32_t i = 0; i < all_names->count; i++)
        ranks[names[i]->id] = i;
    for (uint32_t i = 1; i < tree->count; i++)
        nodes[i] = (struct ranked_node){ranks[tree->nodes[i].key], i};
    return sort_by_key(nodes + 1, tree->count - 1, sizeof *nodes, scratch) ? nodes : NULL;
}

struct placing {
    uint64_t total;
    uint32_t callees; /* direct or not, that have been placed */
    uint32_t size;    /* itself and all its callees */
    uint32_t place;   /* after its parent at first, and then in the whole */
    uint32_t depth;
};

static uint64_t own_weight(const struct clew_profile *profile, const struct node *node)
{
    return profile->request.by_period ? node->own.period : node->own.samples;
}

/* A parent comes before its children, so three passes do what recursion would. */
static bool lay_out(struct calls *calls, const struct tree *tree,
                    const struct clew_profile *profile, struct arena *arena, struct arena *scratch)
{
    const struct name *const *names = profile->sites.names.items;
    const struct node *nodes = tree->nodes;
    struct ranked_node *ranked = rank_nodes(tree, &profile->sites.names, scratch);
    struct placing *placings = ARENA_ARRAY(scratch, struct placing, tree->count);
    struct call *items = ARENA_ARRAY(arena, struct call, tree->count - 1);
    if (!ranked || !placings || !items)
        return false;
    for (uint32_t i = tree->count - 1; i > 0; i--) {
        struct placing *parent = &placings[nodes[i].parent];
        parent->size += ++placings[i].size;
        parent->total += placings[i].total += own_weight(profile, &nodes[i]);
    }
    for (uint32_t i = 1; i < tree->count; i++) {
        struct placing *own = &placings[ranked[i].node];
        struct placing *parent = &placings[nodes[ranked[i].node].parent];
        own->place = 1 + parent->callees;
        parent->callees += own->size;
    }
    for (uint32_t i = 1; i < tree->count; i++) {
        const struct placing *parent = &placings[nodes[i].parent];
        placings[i].place += parent->place;
        placings[i].depth = parent->depth + 1;
        items[placings[i].place - 1] = (struct call){
            names[nodes[i].key], parent->depth, own_weight(profile, &nodes[i]), placings[i].total};
        calls->deepest = (uint32_t)max_u64(calls->deepest, parent->depth);
        calls->event_count += parent->depth == EVENT_DEPTH;
    }
    calls->items = items;
    calls->count = tree->count - 1;
    calls->total = placings[TREE_ROOT].total;
    return true;
}

bool calls_gather(struct calls *calls, const struct clew_profile *profile, struct arena *arena)
{
    *calls = (struct calls){0};
    struct arena scratch = {0};
    struct tree merged = {0};
    bool is_gathered = merge_by_name(&merged, profile, &scratch) &&
                       (merged.count == 0 || lay_out(calls, &merged, profile, arena, &scratch));
    tree_release(&merged);
    arena_release(&scratch);
    return is_gathered;
}
