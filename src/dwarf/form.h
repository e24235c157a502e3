/*
 * Attribute forms. One table says how each is laid out and what it means; reading and skipping
 * both follow it. Nothing above this file knows one form from another.
 */
#pragma once

#include "dwarf/constants.h"
#include "dwarf/dwarf.h"

enum value_class {
    VALUE_NONE, /* absent, or of a form that we do not know */
    VALUE_CONSTANT,
    VALUE_SIGNED,
    VALUE_FLAG,
    VALUE_BLOCK,
    VALUE_ADDRESS,
    VALUE_ADDRESS_INDEX,
    VALUE_ADDRESS_INDEX_PLUS, /* the index in the low half of the number, an offset in the high */
    VALUE_STRING,
    VALUE_STRING_OFFSET,
    VALUE_STRING_INDEX,
    VALUE_LINE_STRING_OFFSET,
    VALUE_SUPPLEMENT_STRING_OFFSET,
    VALUE_UNIT_REFERENCE,
    VALUE_FILE_REFERENCE,
    VALUE_SUPPLEMENT_REFERENCE,
    VALUE_SIGNATURE,
    VALUE_SECTION_OFFSET,
    VALUE_LIST_INDEX,
};

/* A value as stored. dwarf/die.h turns it into a string, an address or a DIE. */
struct value {
    enum value_class class;
    uint64_t number;     /* or the size of a block */
    const uint8_t *data; /* of a block or an inline string */
};

/* A layout up to MOST_FIXED_SIZE is that many bytes. */
enum form_layout {
    MOST_FIXED_SIZE = 16,
    LAYOUT_ULEB,
    LAYOUT_SLEB,
    LAYOUT_STRING,
    LAYOUT_BLOCK,
    LAYOUT_BLOCK1,
    LAYOUT_BLOCK2,
    LAYOUT_BLOCK4,
    LAYOUT_ULEB_AND_U32,
    LAYOUT_INDIRECT,
    LAYOUT_UNKNOWN,
    /* These depend on the unit, and form_describe resolves them. */
    LAYOUT_ADDRESS,
    LAYOUT_OFFSET,
    LAYOUT_REFERENCE,
};

struct form {
    uint8_t layout; /* enum form_layout */
    uint8_t class;  /* enum value_class */
};

#define STANDARD_FORM_COUNT (DW_FORM_addrx4 + 1)

/* The forms as one kind of unit lays them out. */
struct form_table {
    struct form standard[STANDARD_FORM_COUNT];
    struct encoding encoding;
};

void form_table_init(struct form_table *table, struct encoding encoding);
struct form form_describe(uint64_t code, struct encoding encoding);

static ALWAYS_INLINE struct form form_lookup(const struct form_table *table, uint64_t code)
{
    return LIKELY(code < STANDARD_FORM_COUNT) ? table->standard[code]
                                              : form_describe(code, table->encoding);
}

/* The rarer layouts, out of line. */
void form_read_rare(struct cursor *cursor, struct form form, const struct form_table *table,
                    struct value *value);

static ALWAYS_INLINE struct value form_read(struct cursor *cursor, struct form form,
                                            const struct form_table *table)
{
    struct value value = {.class = form.class};
    if (LIKELY(form.layout <= sizeof value.number)) {
        value.number = cursor_uint(cursor, form.layout);
    } else if (form.layout == LAYOUT_ULEB) {
        value.number = cursor_uleb(cursor);
    } else {
        /* Copies, member by member, so that the caller's cursor and value stay in registers. */
        struct cursor rest = {cursor->at, cursor->end, cursor->big_endian, false};
        struct value rare;
        form_read_rare(&rest, form, table, &rare);
        cursor->at = rest.at;
        cursor->failed |= rest.failed;
        value = (struct value){rare.class, rare.number, rare.data};
    }
    return value;
}

static ALWAYS_INLINE void form_skip(struct cursor *cursor, uint8_t layout,
                                    const struct form_table *table)
{
    if (layout <= MOST_FIXED_SIZE)
        cursor_skip(cursor, layout);
    else if (layout == LAYOUT_BLOCK)
        cursor_skip(cursor, cursor_uleb(cursor));
    else if (layout == LAYOUT_STRING)
        cursor_string(cursor);
    else
        form_read(cursor, (struct form){.layout = layout}, table);
}
