/*
 * Walking DIEs in order, without recursion. After each walk_next, pass the DIE's values: with
 * walk_skip_values, or with walk_attributes and then walk_resume or walk_resume_at.
 */
#pragma once

#include "dwarf/die.h"

#define WALK_PREFETCH_DISTANCE 1024

struct walk {
    struct unit *unit;
    const struct abbreviation_table *table;
    struct cursor cursor;
    const uint8_t *die_start;
    const struct abbreviation *abbreviation;
    size_t depth;      /* of the current DIE; the first is at 0 */
    size_t next_depth; /* of the entry under the cursor */
};

/* Walks the DIE at `offset` of a loaded unit, and its subtree. */
static ALWAYS_INLINE struct walk walk_from(struct unit *unit, uint64_t offset)
{
    return (struct walk){
        .unit = unit, .table = unit->abbreviations, .cursor = unit_cursor(unit, offset)};
}

static ALWAYS_INLINE uint64_t walk_offset(const struct walk *walk)
{
    return unit_offset_of(walk->unit, walk->die_start);
}

static ALWAYS_INLINE bool walk_next(struct walk *walk)
{
    /* Some producers leave out the entries that would close the last levels. */
    while (!cursor_at_end(&walk->cursor) && (walk->next_depth > 0 || !walk->die_start)) {
        walk->die_start = walk->cursor.at;
        /* Each DIE's place depends on the one before, so the CPU cannot run ahead by itself. */
        __builtin_prefetch(walk->die_start + WALK_PREFETCH_DISTANCE);
        uint64_t code = cursor_uleb(&walk->cursor);
        if (code == 0) {
            walk->next_depth -= walk->next_depth > 0;
            continue;
        }
        walk->abbreviation = abbreviation_for(walk->table, code);
        if (UNLIKELY(!walk->abbreviation)) {
            cursor_fail(&walk->cursor);
            break;
        }
        walk->depth = walk->next_depth;
        walk->next_depth += walk->abbreviation->has_children;
        return true;
    }
    if (UNLIKELY(walk->cursor.failed))
        dwarf_complain(walk->unit->dwarf, walk->unit->section, walk_offset(walk),
                       "the DIE is damaged");
    return false;
}

static ALWAYS_INLINE struct die walk_die(const struct walk *walk)
{
    return (struct die){walk->unit, walk->abbreviation, walk_offset(walk), walk->cursor.at};
}

static ALWAYS_INLINE struct attributes walk_attributes(const struct walk *walk)
{
    return attributes_of(walk->abbreviation, &walk->table->forms, walk->cursor);
}

/* `attributes` have been read to their end. */
static ALWAYS_INLINE void walk_resume(struct walk *walk, const struct attributes *attributes)
{
    walk->cursor = attributes->values;
}

/* The same, given where they ended. NULL stands for damage. */
static ALWAYS_INLINE void walk_resume_at(struct walk *walk, const uint8_t *end)
{
    if (LIKELY(end))
        walk->cursor.at = end;
    else
        cursor_fail(&walk->cursor);
}

static ALWAYS_INLINE void walk_skip_values(struct walk *walk)
{
    const struct abbreviation *abbreviation = walk->abbreviation;
    const struct form_table *forms = &walk->table->forms;
    if (UNLIKELY(abbreviation->step_count == PLAN_TOO_LONG)) {
        struct cursor specs = abbreviation_specs(abbreviation);
        for (struct attribute_spec spec; read_attribute_spec(&specs, &spec);)
            form_skip(&walk->cursor, form_lookup(forms, spec.form).layout, forms);
        return;
    }
    for (size_t i = 0; i < abbreviation->step_count; i++) {
        cursor_skip(&walk->cursor, abbreviation->steps[i].fixed_size);
        form_skip(&walk->cursor, abbreviation->steps[i].layout, forms);
    }
    cursor_skip(&walk->cursor, abbreviation->tail_size);
}

/*
 * With the DIE's values passed, jumps over its children if it says where they end. If it does not,
 * they are walked as usual.
 */
static ALWAYS_INLINE bool walk_jump_children(struct walk *walk)
{
    if (!walk->abbreviation->ends_with_sibling || !walk->abbreviation->has_children ||
        walk->cursor.failed)
        return false;
    struct cursor last = walk->cursor;
    last.at -= sizeof(uint32_t);
    uint64_t sibling = walk->unit->offset + cursor_u32(&last);
    uint64_t distance = sibling - unit_offset_of(walk->unit, walk->cursor.at);
    if (distance == 0 || distance > cursor_left(&walk->cursor))
        return false;
    walk->cursor.at += distance;
    walk->next_depth--;
    return true;
}
