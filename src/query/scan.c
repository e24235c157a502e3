/*
 * Following every origin would cost several times what the walk does. So the walk tests own names
 * and only lists the DIEs that have an origin; those whose origin matched are picked out
 * afterwards.
 */
#include "query/scan.h"

#include "base/sort.h"
#include "dwarf/walk.h"
#include "query/types.h"

#define MOST_FIELDS 3

/* Where the values that matter lie in the DIEs of one abbreviation. */
struct name_plan {
    bool is_made;
    bool is_irregular; /* one comes after a value of varying size */
    uint8_t field_count;
    struct field {
        uint8_t offset;
        bool is_origin;
        struct form form;
    } fields[MOST_FIELDS];
};

struct heir {
    uint64_t offset;
    uint64_t origin_offset;
};

struct scan {
    struct unit *unit;
    struct matcher *matcher;
    struct workspace *work;
    struct vector *offsets;
    struct vector heirs;
    struct table foreign_verdicts; /* by reference: the scan if that DIE matches, else the unit */
};

static bool is_name(uint64_t attribute)
{
    return attribute == DW_AT_name || attribute == DW_AT_linkage_name ||
           attribute == DW_AT_MIPS_linkage_name;
}

static void make_plan(const struct scan *scan, struct name_plan *plan,
                      const struct abbreviation *abbreviation)
{
    const struct form_table *forms = &scan->unit->abbreviations->forms;
    plan->is_made = true;
    if (scan->matcher->wants_only_types && !is_type_tag(abbreviation->tag))
        return;
    size_t offset = 0;
    struct cursor specs = abbreviation_specs(abbreviation);
    for (struct attribute_spec spec; read_attribute_spec(&specs, &spec);) {
        struct form form = form_lookup(forms, spec.form);
        if (is_name(spec.name) || is_origin(spec.name)) {
            if (offset > UINT8_MAX || plan->field_count == MOST_FIELDS)
                plan->is_irregular = true;
            else
                plan->fields[plan->field_count++] =
                    (struct field){(uint8_t)offset, is_origin(spec.name), form};
        }
        offset += form.layout <= MOST_FIXED_SIZE ? form.layout : UINT8_MAX + 1U;
    }
}

static bool foreign_origin_matches(struct scan *scan, struct value origin)
{
    uint64_t key = hash_word(origin.class, 0) ^ origin.number;
    void *verdict = table_get(&scan->foreign_verdicts, key);
    if (!verdict) {
        struct die die;
        bool matches = value_die(scan->unit, origin, scan->work, &die) &&
                       matcher_accepts_die(scan->matcher, &die, scan->work);
        verdict = matches ? (void *)scan : (void *)scan->unit;
        table_put(&scan->foreign_verdicts, key, verdict, &scan->work->scratch);
    }
    return verdict == scan;
}

/* True if the DIE may match. */
static ALWAYS_INLINE bool take_value(struct scan *scan, const struct walk *walk, struct value value,
                                     bool of_origin)
{
    if (!of_origin)
        return matcher_accepts_value(scan->matcher, scan->unit, value, scan->work);
    if (value.class != VALUE_UNIT_REFERENCE)
        return foreign_origin_matches(scan, value);
    struct heir heir = {walk_offset(walk), scan->unit->offset + value.number};
    VECTOR_PUSH(&scan->heirs, heir);
    return false;
}

static NEVER_INLINE bool take_irregular(struct scan *scan, struct walk walk)
{
    bool may_match = false;
    struct attributes attributes = walk_attributes(&walk);
    for (struct attribute next; attributes_next(&attributes, &next);) {
        if (is_name(next.name) || is_origin(next.name))
            may_match |= take_value(scan, &walk, next.value, is_origin(next.name));
    }
    return may_match;
}

static ALWAYS_INLINE bool take_die(struct scan *scan, const struct walk *walk,
                                   struct name_plan *plans)
{
    const struct abbreviation_table *table = walk->table;
    size_t index = ((uintptr_t)walk->abbreviation - (uintptr_t)table->dense) / sizeof *table->dense;
    if (UNLIKELY(index >= table->dense_count))
        return take_irregular(scan, *walk);
    struct name_plan *plan = &plans[index];
    if (UNLIKELY(!plan->is_made))
        make_plan(scan, plan, walk->abbreviation);
    if (UNLIKELY(plan->is_irregular))
        return take_irregular(scan, *walk);
    bool may_match = false;
    for (const struct field *field = plan->fields; field < plan->fields + plan->field_count;
         field++) {
        struct cursor cursor = walk->cursor;
        cursor_skip(&cursor, field->offset);
        struct value value = form_read(&cursor, field->form, &table->forms);
        may_match |= !cursor.failed && take_value(scan, walk, value, field->is_origin);
    }
    return may_match;
}

/* A name of its own hides the one that it would inherit. */
static bool confirm(struct scan *scan, uint64_t offset)
{
    struct die die;
    return die_at(scan->unit, offset, scan->work, &die) &&
           matcher_accepts_die(scan->matcher, &die, scan->work) &&
           VECTOR_PUSH(scan->offsets, offset);
}

/* Whether it is among the first `count` of a sorted vector of uint64_t. */
static bool offsets_hold(const struct vector *offsets, size_t count, uint64_t offset)
{
    const uint64_t *sorted = offsets->items;
    size_t at_most = count_at_most(sorted, count, sizeof *sorted, offset);
    return at_most && sorted[at_most - 1] == offset;
}

static void add_heirs(struct scan *scan)
{
    struct vector *offsets = scan->offsets;
    const struct heir *heirs = scan->heirs.items;
    size_t known = 0;
    for (int generation = 0; generation < MOST_ORIGINS && known < offsets->count; generation++) {
        known = offsets->count;
        for (size_t i = 0; i < scan->heirs.count; i++) {
            if (offsets_hold(offsets, known, heirs[i].origin_offset) &&
                !offsets_hold(offsets, known, heirs[i].offset))
                confirm(scan, heirs[i].offset);
        }
        sort_by_key(offsets->items, offsets->count, sizeof(uint64_t), &scan->work->scratch);
    }
}

bool hides_children(const struct unit *unit, unsigned tag)
{
    bool is_c = unit->language == DW_LANG_C89 || unit->language == DW_LANG_C ||
                unit->language == DW_LANG_C99 || unit->language == DW_LANG_C11 ||
                unit->language == DW_LANG_C17;
    return tag == DW_TAG_subprogram ||
           (is_c && (tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
                     tag == DW_TAG_subroutine_type));
}

static ALWAYS_INLINE bool skips_children(const struct scan *scan,
                                         const struct abbreviation *abbreviation)
{
    return abbreviation->has_children &&
           (hides_children(scan->unit, abbreviation->tag) ||
            (scan->matcher->wants_only_types && abbreviation->tag == DW_TAG_enumeration_type));
}

void scan_unit(struct unit *unit, struct matcher *matcher, bool outer_only, struct vector *offsets,
               struct workspace *work)
{
    struct scan scan = {unit, matcher, work, offsets, vector_in(&work->scratch), {0}};
    struct name_plan *plans =
        ARENA_ARRAY(&work->scratch, struct name_plan, unit->abbreviations->dense_count + 1);
    size_t deepest = SIZE_MAX;
    for (struct walk walk = walk_from(unit, unit->root_offset); plans && walk_next(&walk);) {
        bool is_hidden = walk.depth > deepest;
        if (!is_hidden && UNLIKELY(take_die(&scan, &walk, plans)))
            confirm(&scan, walk_offset(&walk));
        walk_skip_values(&walk);
        if (outer_only && !is_hidden)
            deepest = skips_children(&scan, walk.abbreviation) && !walk_jump_children(&walk)
                          ? walk.depth
                          : SIZE_MAX;
    }
    add_heirs(&scan);
}
