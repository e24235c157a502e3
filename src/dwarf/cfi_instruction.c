#include "dwarf/cfi_instruction.h"

enum operand {
    UNKNOWN_OPCODE,
    NONE,
    NUMBER,
    FACTORED,
    FACTORED_SIGNED,
    FACTORED_NEGATED,
    EXPRESSION,
    POINTER,
    DELTA1,
    DELTA2,
    DELTA4,
    DELTA8,
};

static const struct {
    uint8_t action;
    uint8_t rule;
    bool has_column;
    uint8_t operand;
} shapes[INLINE_NUMBER_BITS + 1] = {
    [DW_CFA_set_loc] = {CFA_SET_LOCATION, 0, false, POINTER},
    [DW_CFA_advance_loc1] = {CFA_ADVANCE, 0, false, DELTA1},
    [DW_CFA_advance_loc2] = {CFA_ADVANCE, 0, false, DELTA2},
    [DW_CFA_advance_loc4] = {CFA_ADVANCE, 0, false, DELTA4},
    [DW_CFA_MIPS_advance_loc8] = {CFA_ADVANCE, 0, false, DELTA8},
    [DW_CFA_offset_extended] = {CFA_SET_RULE, RULE_AT_OFFSET, true, FACTORED},
    [DW_CFA_offset_extended_sf] = {CFA_SET_RULE, RULE_AT_OFFSET, true, FACTORED_SIGNED},
    [DW_CFA_GNU_negative_offset_extended] = {CFA_SET_RULE, RULE_AT_OFFSET, true, FACTORED_NEGATED},
    [DW_CFA_val_offset] = {CFA_SET_RULE, RULE_IS_OFFSET, true, FACTORED},
    [DW_CFA_val_offset_sf] = {CFA_SET_RULE, RULE_IS_OFFSET, true, FACTORED_SIGNED},
    [DW_CFA_undefined] = {CFA_SET_RULE, RULE_UNDEFINED, true, NONE},
    [DW_CFA_same_value] = {CFA_SET_RULE, RULE_SAME_VALUE, true, NONE},
    [DW_CFA_register] = {CFA_SET_RULE, RULE_IN_REGISTER, true, NUMBER},
    [DW_CFA_expression] = {CFA_SET_RULE, RULE_AT_EXPRESSION, true, EXPRESSION},
    [DW_CFA_val_expression] = {CFA_SET_RULE, RULE_IS_EXPRESSION, true, EXPRESSION},
    [DW_CFA_restore_extended] = {CFA_RESTORE_RULE, 0, true, NONE},
    [DW_CFA_remember_state] = {CFA_REMEMBER, 0, false, NONE},
    [DW_CFA_restore_state] = {CFA_RESTORE_REMEMBERED, 0, false, NONE},
    [DW_CFA_def_cfa] = {CFA_DEFINE, 0, true, NUMBER},
    [DW_CFA_def_cfa_sf] = {CFA_DEFINE, 0, true, FACTORED_SIGNED},
    [DW_CFA_def_cfa_register] = {CFA_DEFINE_REGISTER, 0, true, NONE},
    [DW_CFA_def_cfa_offset_sf] = {CFA_DEFINE_OFFSET, 0, false, FACTORED_SIGNED},
    [DW_CFA_def_cfa_expression] = {CFA_DEFINE_EXPRESSION, 0, false, EXPRESSION},
    [DW_CFA_GNU_args_size] = {CFA_SET_ARGUMENTS_SIZE, 0, false, NUMBER},
    /* Every return address is stripped, so whether one is signed does not matter. */
    [DW_CFA_AARCH64_set_ra_state] = {CFA_NOTHING, 0, true, FACTORED_SIGNED},
    [DW_CFA_AARCH64_negate_ra_state] = {CFA_NOTHING, 0, false, NONE},
    [DW_CFA_AARCH64_negate_ra_state_with_pc] = {CFA_NOTHING, 0, false, NONE},
};

static ALWAYS_INLINE uint64_t read_operand(const struct fde *fde, struct cursor *cursor,
                                           enum operand operand)
{
    uint64_t data_alignment = (uint64_t)fde->cie.data_alignment;
    const uint8_t *start = cursor->at;
    switch (operand) {
    case NONE:
        return 0;
    case NUMBER:
        return cursor_uleb(cursor);
    case FACTORED:
        return cursor_uleb(cursor) * data_alignment;
    case FACTORED_SIGNED:
        return (uint64_t)cursor_sleb(cursor) * data_alignment;
    case FACTORED_NEGATED:
        return -cursor_uleb(cursor) * data_alignment;
    case EXPRESSION:
        cursor_skip(cursor, cursor_uleb(cursor));
        return (uint64_t)(start - fde->section.bytes.data);
    case POINTER:
        return cfi_read_pointer(&fde->section, cursor, fde->cie.pointer_encoding, fde->start);
    case DELTA1:
    case DELTA2:
    case DELTA4:
    case DELTA8:
        return cursor_uint(cursor, (size_t)1 << (operand - DELTA1)) * fde->cie.code_alignment;
    case UNKNOWN_OPCODE:
        break;
    }
    cursor_fail(cursor);
    return 0;
}

struct cfa_instruction cfa_decode_rare(const struct fde *fde, uint8_t opcode, struct cursor *cursor)
{
    uint8_t number = opcode & INLINE_NUMBER_BITS;
    struct cfa_instruction instruction = {shapes[number].action, shapes[number].rule, 0, 0};
    if (shapes[number].has_column)
        instruction.column = cursor_uleb(cursor);
    instruction.operand = read_operand(fde, cursor, shapes[number].operand);
    return instruction;
}

struct span cfa_expression(const struct cfi_section *section, uint64_t operand)
{
    struct cursor cursor = cursor_at(section->bytes, operand, section->big_endian);
    return cursor_bytes(&cursor, cursor_uleb(&cursor));
}
