/* Abbreviations, each compiled into a plan for stepping over its DIEs without decoding them. */
#pragma once

#include "dwarf/form.h"

#define MOST_PLAN_STEPS 3
#define PLAN_TOO_LONG UINT8_MAX

/* A run of fixed-size values, then one whose size must be read. */
struct plan_step {
    uint8_t fixed_size;
    uint8_t layout;
};

struct abbreviation {
    const uint8_t *specs; /* pairs of attribute and form, as stored */
    uint16_t specs_size;
    uint16_t tag;
    bool has_children;
    bool has_code;          /* has DW_AT_low_pc or DW_AT_ranges */
    bool ends_with_sibling; /* its last four bytes are DW_AT_sibling, as gcc writes it */
    uint8_t step_count;     /* PLAN_TOO_LONG: follow `specs` instead */
    uint8_t tail_size;      /* the fixed-size values after the last step */
    struct plan_step steps[MOST_PLAN_STEPS];
};

struct abbreviation_table {
    struct abbreviation *dense; /* code 1 first, as every compiler numbers them */
    size_t dense_count;
    struct table sparse; /* any others, by code */
    struct form_table forms;
};

/* The table at `offset`, parsed once for all units that share it. NULL if there is no memory. */
const struct abbreviation_table *abbreviation_table_at(struct dwarf *dwarf, uint64_t offset,
                                                       struct encoding encoding,
                                                       struct workspace *work);

/* Finds one abbreviation without keeping the table: the root DIE of a unit needs no more. */
bool abbreviation_find(struct dwarf *dwarf, uint64_t table_offset, const struct form_table *forms,
                       uint64_t code, struct abbreviation *found);

static ALWAYS_INLINE const struct abbreviation *
abbreviation_for(const struct abbreviation_table *table, uint64_t code)
{
    return LIKELY(code - 1 < table->dense_count) ? &table->dense[code - 1]
                                                 : table_get(&table->sparse, code);
}

struct attribute_spec {
    uint64_t name;
    uint64_t form;
    int64_t constant; /* the value of a form that takes no room in the DIE */
};

static ALWAYS_INLINE bool read_attribute_spec(struct cursor *specs, struct attribute_spec *spec)
{
    spec->name = cursor_uleb(specs);
    spec->form = cursor_uleb(specs);
    spec->constant = UNLIKELY(spec->form == DW_FORM_implicit_const) ? cursor_sleb(specs) : 1;
    return spec->form != 0;
}

static ALWAYS_INLINE struct cursor abbreviation_specs(const struct abbreviation *abbreviation)
{
    return (struct cursor){abbreviation->specs, abbreviation->specs + abbreviation->specs_size,
                           false, false};
}
