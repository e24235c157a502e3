/* CFA instructions, decoded: DWARF's many spellings of each come out as one, with factors applied.
 */
#pragma once

#include "dwarf/cfi.h"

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

/* The cursor fails on an instruction that we do not know. */
struct cfa_instruction cfa_decode(const struct fde *fde, struct cursor *cursor);

/* The expression that an operand stands for. */
struct span cfa_expression(const struct cfi_section *section, uint64_t operand);
