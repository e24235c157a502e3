/* CFA instructions, decoded: DWARF's many spellings of each come out as one, with factors applied.
 */
#pragma once

#include "dwarf/cfi.h"

enum cfa_opcode {
    DW_CFA_nop,
    DW_CFA_set_loc,
    DW_CFA_advance_loc1,
    DW_CFA_advance_loc2,
    DW_CFA_advance_loc4,
    DW_CFA_offset_extended,
    DW_CFA_restore_extended,
    DW_CFA_undefined,
    DW_CFA_same_value,
    DW_CFA_register,
    DW_CFA_remember_state,
    DW_CFA_restore_state,
    DW_CFA_def_cfa,
    DW_CFA_def_cfa_register,
    DW_CFA_def_cfa_offset,
    DW_CFA_def_cfa_expression,
    DW_CFA_expression,
    DW_CFA_offset_extended_sf,
    DW_CFA_def_cfa_sf,
    DW_CFA_def_cfa_offset_sf,
    DW_CFA_val_offset,
    DW_CFA_val_offset_sf,
    DW_CFA_val_expression,
    DW_CFA_MIPS_advance_loc8 = 0x1d,
    DW_CFA_AARCH64_set_ra_state = 0x2b,
    DW_CFA_AARCH64_negate_ra_state_with_pc = 0x2c,
    DW_CFA_AARCH64_negate_ra_state = 0x2d,
    DW_CFA_GNU_args_size = 0x2e,
    DW_CFA_GNU_negative_offset_extended = 0x2f,

    /* These three carry a number in their low bits. */
    DW_CFA_advance_loc = 0x40,
    DW_CFA_offset = 0x80,
    DW_CFA_restore = 0xc0,
    INLINE_NUMBER_BITS = 0x3f,
};

enum register_rule {
    RULE_UNSTATED, /* the ABI decides */
    RULE_UNDEFINED,
    RULE_SAME_VALUE,
    RULE_AT_OFFSET,
    RULE_IS_OFFSET,
    RULE_IN_REGISTER,
    RULE_AT_EXPRESSION,
    RULE_IS_EXPRESSION,
};

enum cfa_action {
    CFA_NOTHING,
    CFA_ADVANCE,
    CFA_SET_LOCATION,
    CFA_SET_RULE,
    CFA_RESTORE_RULE,
    CFA_REMEMBER,
    CFA_RESTORE_REMEMBERED,
    CFA_DEFINE,
    CFA_DEFINE_REGISTER,
    CFA_DEFINE_OFFSET,
    CFA_DEFINE_EXPRESSION,
    CFA_SET_ARGUMENTS_SIZE,
};

struct cfa_instruction {
    enum cfa_action action;
    enum register_rule rule;
    uint64_t column;
    /* An expression is given by where its length stands, as an offset in the section. */
    uint64_t operand;
};

struct cfa_instruction cfa_decode_rare(const struct fde *fde, uint8_t opcode,
                                       struct cursor *cursor);

/* The cursor fails on an instruction that we do not know. Nearly all are of the kinds inlined here.
 */
static ALWAYS_INLINE struct cfa_instruction cfa_decode(const struct fde *fde, struct cursor *cursor)
{
    uint8_t opcode = cursor_u8(cursor);
    uint64_t number = opcode & INLINE_NUMBER_BITS;
    if (opcode - number == DW_CFA_advance_loc)
        return (struct cfa_instruction){CFA_ADVANCE, 0, 0, number * fde->cie.code_alignment};
    if (opcode - number == DW_CFA_offset)
        return (struct cfa_instruction){CFA_SET_RULE, RULE_AT_OFFSET, number,
                                        cursor_uleb(cursor) * (uint64_t)fde->cie.data_alignment};
    if (opcode - number == DW_CFA_restore)
        return (struct cfa_instruction){CFA_RESTORE_RULE, 0, number, 0};
    if (opcode == DW_CFA_def_cfa_offset)
        return (struct cfa_instruction){CFA_DEFINE_OFFSET, 0, 0, cursor_uleb(cursor)};
    if (opcode == DW_CFA_nop)
        return (struct cfa_instruction){CFA_NOTHING, 0, 0, 0};
    /* A copy, so that the caller's cursor can stay in registers. */
    struct cursor rare = {cursor->at, cursor->end, cursor->big_endian, false};
    struct cfa_instruction instruction = cfa_decode_rare(fde, opcode, &rare);
    cursor->at = rare.at;
    cursor->failed |= rare.failed;
    return instruction;
}

/* The expression that an operand stands for. */
struct span cfa_expression(const struct cfi_section *section, uint64_t operand);
