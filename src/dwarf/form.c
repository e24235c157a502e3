#include "dwarf/form.h"

static const struct form standard_forms[STANDARD_FORM_COUNT] = {
    [DW_FORM_addr] = {LAYOUT_ADDRESS, VALUE_ADDRESS},
    [DW_FORM_addrx] = {LAYOUT_ULEB, VALUE_ADDRESS_INDEX},
    [DW_FORM_addrx1] = {1, VALUE_ADDRESS_INDEX},
    [DW_FORM_addrx2] = {2, VALUE_ADDRESS_INDEX},
    [DW_FORM_addrx3] = {3, VALUE_ADDRESS_INDEX},
    [DW_FORM_addrx4] = {4, VALUE_ADDRESS_INDEX},
    [DW_FORM_block] = {LAYOUT_BLOCK, VALUE_BLOCK},
    [DW_FORM_block1] = {LAYOUT_BLOCK1, VALUE_BLOCK},
    [DW_FORM_block2] = {LAYOUT_BLOCK2, VALUE_BLOCK},
    [DW_FORM_block4] = {LAYOUT_BLOCK4, VALUE_BLOCK},
    [DW_FORM_exprloc] = {LAYOUT_BLOCK, VALUE_BLOCK},
    [DW_FORM_data16] = {16, VALUE_BLOCK},
    [DW_FORM_data1] = {1, VALUE_CONSTANT},
    [DW_FORM_data2] = {2, VALUE_CONSTANT},
    [DW_FORM_data4] = {4, VALUE_CONSTANT},
    [DW_FORM_data8] = {8, VALUE_CONSTANT},
    [DW_FORM_udata] = {LAYOUT_ULEB, VALUE_CONSTANT},
    [DW_FORM_sdata] = {LAYOUT_SLEB, VALUE_SIGNED},
    [DW_FORM_implicit_const] = {0, VALUE_SIGNED},
    [DW_FORM_flag] = {1, VALUE_FLAG},
    [DW_FORM_flag_present] = {0, VALUE_FLAG},
    [DW_FORM_string] = {LAYOUT_STRING, VALUE_STRING},
    [DW_FORM_strp] = {LAYOUT_OFFSET, VALUE_STRING_OFFSET},
    [DW_FORM_line_strp] = {LAYOUT_OFFSET, VALUE_LINE_STRING_OFFSET},
    [DW_FORM_strp_sup] = {LAYOUT_OFFSET, VALUE_SUPPLEMENT_STRING_OFFSET},
    [DW_FORM_strx] = {LAYOUT_ULEB, VALUE_STRING_INDEX},
    [DW_FORM_strx1] = {1, VALUE_STRING_INDEX},
    [DW_FORM_strx2] = {2, VALUE_STRING_INDEX},
    [DW_FORM_strx3] = {3, VALUE_STRING_INDEX},
    [DW_FORM_strx4] = {4, VALUE_STRING_INDEX},
    [DW_FORM_ref1] = {1, VALUE_UNIT_REFERENCE},
    [DW_FORM_ref2] = {2, VALUE_UNIT_REFERENCE},
    [DW_FORM_ref4] = {4, VALUE_UNIT_REFERENCE},
    [DW_FORM_ref8] = {8, VALUE_UNIT_REFERENCE},
    [DW_FORM_ref_udata] = {LAYOUT_ULEB, VALUE_UNIT_REFERENCE},
    [DW_FORM_ref_addr] = {LAYOUT_REFERENCE, VALUE_FILE_REFERENCE},
    [DW_FORM_ref_sup4] = {4, VALUE_SUPPLEMENT_REFERENCE},
    [DW_FORM_ref_sup8] = {8, VALUE_SUPPLEMENT_REFERENCE},
    [DW_FORM_ref_sig8] = {8, VALUE_SIGNATURE},
    [DW_FORM_sec_offset] = {LAYOUT_OFFSET, VALUE_SECTION_OFFSET},
    [DW_FORM_loclistx] = {LAYOUT_ULEB, VALUE_LIST_INDEX},
    [DW_FORM_rnglistx] = {LAYOUT_ULEB, VALUE_LIST_INDEX},
    [DW_FORM_indirect] = {LAYOUT_INDIRECT, VALUE_CONSTANT},
};

static struct form any_form(uint64_t code)
{
    switch (code) {
    case DW_FORM_GNU_addr_index:
        return standard_forms[DW_FORM_addrx];
    case DW_FORM_GNU_str_index:
        return standard_forms[DW_FORM_strx];
    case DW_FORM_GNU_strp_alt:
        return standard_forms[DW_FORM_strp_sup];
    case DW_FORM_GNU_ref_alt:
        return (struct form){LAYOUT_OFFSET, VALUE_SUPPLEMENT_REFERENCE};
    case DW_FORM_LLVM_addrx_offset:
        return (struct form){LAYOUT_ULEB_AND_U32, VALUE_ADDRESS_INDEX_PLUS};
    default:
        return code < STANDARD_FORM_COUNT ? standard_forms[code] : (struct form){0};
    }
}

static ALWAYS_INLINE struct form resolve(struct form form, struct encoding encoding)
{
    if (form.class == VALUE_NONE)
        form.layout = LAYOUT_UNKNOWN;
    else if (form.layout == LAYOUT_ADDRESS)
        form.layout = encoding.address_size;
    else if (form.layout == LAYOUT_OFFSET)
        form.layout = encoding.offset_size;
    else if (form.layout == LAYOUT_REFERENCE)
        form.layout = encoding.version == 2 ? encoding.address_size : encoding.offset_size;
    return form;
}

struct form form_describe(uint64_t code, struct encoding encoding)
{
    return resolve(any_form(code), encoding);
}

void form_table_init(struct form_table *table, struct encoding encoding)
{
    table->encoding = encoding;
    for (size_t code = 0; code < STANDARD_FORM_COUNT; code++)
        table->standard[code] = resolve(standard_forms[code], encoding);
}

static uint64_t read_block_size(struct cursor *cursor, uint8_t layout)
{
    switch (layout) {
    case LAYOUT_BLOCK:
        return cursor_uleb(cursor);
    case LAYOUT_BLOCK1:
        return cursor_u8(cursor);
    case LAYOUT_BLOCK2:
        return cursor_u16(cursor);
    case LAYOUT_BLOCK4:
        return cursor_u32(cursor);
    default:
        return layout;
    }
}

void form_read_rare(struct cursor *cursor, struct form form, const struct form_table *table,
                    struct value *value)
{
    while (form.layout == LAYOUT_INDIRECT)
        form = form_lookup(table, cursor_uleb(cursor));
    *value = (struct value){.class = form.class};
    if (form.layout == 0) { /* no abbreviation holds its value, so it can only be a flag */
        value->number = 1;
        if (form.class != VALUE_FLAG)
            cursor_fail(cursor);
    } else if (form.layout <= sizeof value->number || form.layout == LAYOUT_ULEB) {
        *value = form_read(cursor, form, table);
    } else if (form.layout == LAYOUT_SLEB) {
        value->number = (uint64_t)cursor_sleb(cursor);
    } else if (form.layout == LAYOUT_STRING) {
        value->data = (const uint8_t *)cursor_string(cursor);
    } else if (form.layout == LAYOUT_ULEB_AND_U32) {
        value->number = (uint32_t)cursor_uleb(cursor);
        value->number |= (uint64_t)cursor_u32(cursor) << 32;
    } else if (form.layout == LAYOUT_UNKNOWN) {
        cursor_fail(cursor);
    } else {
        struct span block = cursor_bytes(cursor, read_block_size(cursor, form.layout));
        value->data = block.data;
        value->number = block.size;
    }
}
