#include "dwarf/abbreviation.h"

/* A search keeps nothing, and thousands of small type units may each search one table. */
#define SEARCH_DISCOUNT 64

/*
 * Room for every attribute of the standard. Flags take no room in a DIE, so without a bound each
 * byte of a unit could stand for a whole section of them.
 */
#define MOST_SPECS_SIZE 400

static ALWAYS_INLINE void plan_value(struct abbreviation *abbreviation, uint8_t layout)
{
    if (LIKELY(layout <= MOST_FIXED_SIZE && abbreviation->tail_size <= UINT8_MAX - layout)) {
        abbreviation->tail_size += layout;
    } else if (abbreviation->step_count < MOST_PLAN_STEPS) {
        abbreviation->steps[abbreviation->step_count++] =
            (struct plan_step){abbreviation->tail_size, layout};
        abbreviation->tail_size = 0;
    } else {
        abbreviation->step_count = PLAN_TOO_LONG;
    }
}

/* Returns the abbreviation's code: 0 at the end of the table, and on failure. */
static ALWAYS_INLINE uint64_t read_abbreviation(struct section *section, struct cursor *cursor,
                                                const struct form_table *forms,
                                                struct abbreviation *result)
{
    section_top_up(section, cursor);
    /* Some producers end the last table with the section. */
    uint64_t code = cursor_at_end(cursor) ? 0 : cursor_uleb(cursor);
    if (code == 0)
        return 0;
    struct abbreviation abbreviation = {.tag = (uint16_t)cursor_uleb(cursor)};
    abbreviation.has_children = cursor_u8(cursor) != 0;
    abbreviation.specs = cursor->at;
    for (struct attribute_spec spec; read_attribute_spec(cursor, &spec);) {
        plan_value(&abbreviation, form_lookup(forms, spec.form).layout);
        abbreviation.has_code |= spec.name == DW_AT_low_pc || spec.name == DW_AT_ranges;
        abbreviation.ends_with_sibling = spec.name == DW_AT_sibling && spec.form == DW_FORM_ref4;
        section_top_up(section, cursor);
    }
    if (cursor->failed || cursor->at - abbreviation.specs > MOST_SPECS_SIZE) {
        cursor->failed = true;
        return 0;
    }
    abbreviation.specs_size = (uint16_t)(cursor->at - abbreviation.specs);
    *result = abbreviation;
    return code;
}

bool abbreviation_find(struct dwarf *dwarf, uint64_t table_offset, const struct form_table *forms,
                       uint64_t code, struct abbreviation *found)
{
    struct section *section = &dwarf->sections[DEBUG_ABBREV];
    struct cursor cursor = section_cursor(section, table_offset);
    if (dwarf->is_overdrawn)
        return false;
    uint64_t next;
    while ((next = read_abbreviation(section, &cursor, forms, found)) && next != code)
        continue;
    dwarf_charge(dwarf, DEBUG_ABBREV, table_offset,
                 section_read_since(section, table_offset, &cursor) / SEARCH_DISCOUNT);
    if (!next)
        dwarf_complain(dwarf, DEBUG_ABBREV, table_offset, "an abbreviation is missing");
    return next != 0;
}

static void parse_table(struct dwarf *dwarf, uint64_t offset, struct abbreviation_table *table,
                        struct workspace *work)
{
    struct section *section = &dwarf->sections[DEBUG_ABBREV];
    struct cursor cursor = section_cursor(section, offset);
    struct arena_mark mark = arena_mark(&work->scratch);
    struct vector dense = vector_in(&work->scratch);
    struct abbreviation next;
    for (uint64_t code; (code = read_abbreviation(section, &cursor, &table->forms, &next));) {
        if (code == dense.count + 1) {
            VECTOR_PUSH(&dense, next);
            continue;
        }
        if (code <= dense.count || table_get(&table->sparse, code))
            dwarf_forgive(dwarf, DEBUG_ABBREV, offset, "the table defines an abbreviation twice");
        struct abbreviation *kept = arena_copy(&work->keep, &next, sizeof next);
        if (kept)
            table_put(&table->sparse, code, kept, &work->keep);
    }
    dwarf_charge(dwarf, DEBUG_ABBREV, offset, section_read_since(section, offset, &cursor));
    if (cursor.failed)
        dwarf_complain(dwarf, DEBUG_ABBREV, offset,
                       cursor_at_end(&cursor) ? "the abbreviation table is cut short"
                                              : "an abbreviation has too many attributes");
    table->dense = VECTOR_FREEZE(&dense, struct abbreviation, &work->keep);
    table->dense_count = table->dense ? dense.count : 0;
    arena_rewind(&work->scratch, mark);
}

struct shared_table {
    struct once once;
    struct abbreviation_table table;
};

const struct abbreviation_table *abbreviation_table_at(struct dwarf *dwarf, uint64_t offset,
                                                       struct encoding encoding,
                                                       struct workspace *work)
{
    /* Plans hold sizes, so units of different encodings cannot share them. */
    uint64_t key = offset << 6 | (uint64_t)encoding.address_size << 2 |
                   (uint64_t)(encoding.offset_size == 8) << 1 | (encoding.version == 2);
    struct shared_table *shared =
        dwarf_shared_entry(dwarf, &dwarf->abbreviation_tables, key, sizeof *shared, work);
    if (!shared)
        return NULL;
    if (once_begin(&shared->once)) {
        form_table_init(&shared->table.forms, encoding);
        if (!dwarf->is_overdrawn)
            parse_table(dwarf, offset, &shared->table, work);
        once_end(&shared->once);
    }
    return &shared->table;
}
