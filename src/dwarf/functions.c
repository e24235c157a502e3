#include "dwarf/functions.h"

#include "dwarf/ranges.h"
#include "dwarf/walk.h"

static bool holds_outer_functions(uint16_t tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module;
}

struct index_builder {
    struct unit *unit;
    struct vector functions;
    struct vector ranges;
};

static NEVER_INLINE struct cursor index_function(struct index_builder *builder, uint64_t offset,
                                                 struct attributes attributes)
{
    struct code_attributes code = {0};
    for (struct attribute next; attributes_next(&attributes, &next);)
        take_code_attribute(&code, next.name, next.value);
    size_t range_count = builder->ranges.count;
    ranges_collect_to_keep(builder->unit, &code, &builder->ranges, builder->functions.count);
    struct function function = {.die_offset = offset};
    if (builder->ranges.count > range_count && !VECTOR_PUSH(&builder->functions, function))
        builder->ranges.count = range_count;
    return attributes.values;
}

/* Returns whether it saw every DIE. */
static bool find_functions(struct index_builder *builder, enum function_search search)
{
    bool jumped = false;
    struct walk walk = walk_from(builder->unit, builder->unit->root_offset);
    while (walk_next(&walk)) {
        const struct abbreviation *abbreviation = walk.abbreviation;
        if (UNLIKELY(abbreviation->has_code && abbreviation->tag == DW_TAG_subprogram))
            walk.cursor = index_function(builder, walk_offset(&walk), walk_attributes(&walk));
        else
            walk_skip_values(&walk);
        if (search == SEARCH_OUTER_SCOPES && walk.depth > 0 &&
            !holds_outer_functions(abbreviation->tag))
            jumped |= walk_jump_children(&walk);
    }
    return !jumped;
}

static const struct function_index *build_index(struct unit *unit, enum function_search search,
                                                struct workspace *work)
{
    struct function_index *index = ARENA_NEW(&work->keep, struct function_index);
    if (!index || !unit_load(unit, work))
        return NULL;
    struct arena_mark mark = arena_mark(&work->scratch);
    struct index_builder builder = {unit, vector_in(&work->scratch), vector_in(&work->scratch)};
    index->is_complete = find_functions(&builder, search);
    index->functions = VECTOR_FREEZE(&builder.functions, struct function, &work->keep);
    /* gas describes each alias as a function; the last is the name that other tools give. */
    index->ranges = range_map_build(&builder.ranges, LAST_ADDED_WINS, work);
    arena_rewind(&work->scratch, mark);
    return index->functions ? index : NULL;
}

const struct function_index *unit_functions(struct unit *unit, enum function_search search,
                                            struct workspace *work)
{
    if (once_begin(&unit->functions_once[search])) {
        unit->functions[search] = build_index(unit, search, work);
        once_end(&unit->functions_once[search]);
    }
    return unit->functions[search];
}

struct tree_builder {
    struct unit *unit;
    struct vector scopes;
    struct vector depths; /* of size_t: each scope's depth among the DIEs */
    struct vector ranges;
};

static ALWAYS_INLINE struct scope read_call(struct attributes *attributes,
                                            struct code_attributes *code)
{
    struct scope scope = {0};
    for (struct attribute next; attributes_next(attributes, &next);) {
        if (next.name == DW_AT_call_file)
            scope.call_file = (uint32_t)next.value.number;
        else if (next.name == DW_AT_call_line)
            scope.call_line = (uint32_t)next.value.number;
        else if (next.name == DW_AT_call_column)
            scope.call_column = (uint32_t)next.value.number;
        else if (next.name == DW_AT_GNU_discriminator)
            scope.call_discriminator = (uint32_t)next.value.number;
        else
            take_code_attribute(code, next.name, next.value);
    }
    return scope;
}

static bool add_scope(struct tree_builder *builder, const struct scope *scope, size_t depth)
{
    return VECTOR_PUSH(&builder->scopes, *scope) && VECTOR_PUSH(&builder->depths, depth);
}

static bool find_inlined_calls(struct tree_builder *builder, uint64_t function_offset)
{
    uint32_t open = 0;               /* the scope that the walk is in */
    size_t ignored_below = SIZE_MAX; /* the depth of a function nested in this one */
    struct walk walk = walk_from(builder->unit, function_offset);
    while (walk_next(&walk)) {
        const struct scope *scopes = builder->scopes.items;
        const size_t *depths = builder->depths.items;
        while (open && depths[open] >= walk.depth)
            open = scopes[open].caller;
        uint16_t tag = walk.abbreviation->tag;
        if (walk.depth <= ignored_below)
            ignored_below = tag == DW_TAG_subprogram && walk.depth > 0 ? walk.depth : SIZE_MAX;
        if (tag != DW_TAG_inlined_subroutine || walk.depth > ignored_below) {
            walk_skip_values(&walk);
            if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
                walk_jump_children(&walk);
            continue;
        }
        struct attributes attributes = walk_attributes(&walk);
        struct code_attributes code = {0};
        struct scope scope = read_call(&attributes, &code);
        walk_resume(&walk, &attributes);
        scope.die_offset = walk_offset(&walk);
        scope.caller = open;
        open = (uint32_t)builder->scopes.count;
        if (!add_scope(builder, &scope, walk.depth))
            return false;
        ranges_collect_to_keep(builder->unit, &code, &builder->ranges, open);
    }
    return true;
}

static struct scope_tree build_tree(struct unit *unit, uint64_t function_offset,
                                    struct workspace *work)
{
    struct scope_tree tree = {0};
    struct arena_mark mark = arena_mark(&work->scratch);
    struct tree_builder builder = {unit, vector_in(&work->scratch), vector_in(&work->scratch),
                                   vector_in(&work->scratch)};
    if (add_scope(&builder, &(struct scope){.die_offset = function_offset}, 0) &&
        find_inlined_calls(&builder, function_offset)) {
        tree.scopes = VECTOR_FREEZE(&builder.scopes, struct scope, &work->keep);
        /* Children come after their parents, so of two that start together the inner one wins. */
        tree.inlined = range_map_build(&builder.ranges, LAST_ADDED_WINS, work);
    }
    arena_rewind(&work->scratch, mark);
    return tree;
}

const struct scope_tree *function_scopes(struct unit *unit, struct function *function,
                                         struct workspace *work)
{
    if (once_begin(&function->tree_once)) {
        function->tree = build_tree(unit, function->die_offset, work);
        once_end(&function->tree_once);
    }
    return function->tree.scopes ? &function->tree : NULL;
}
