/* What an FDE says about one address: how to find the CFA, and each of the caller's registers. */
#pragma once

#include "arch/arch.h"
#include "dwarf/cfi_instruction.h"

/* The return address has a column of its own here, whichever register the CIE uses for it. */
#define RETURN_COLUMN MOST_REGISTERS

struct cfi_rules {
    uint8_t kinds[RETURN_COLUMN + 1]; /* enum register_rule, by slot */
    uint64_t operands[RETURN_COLUMN + 1];
};

struct cfi_row {
    bool cfa_is_expression;
    uint8_t cfa_slot;
    uint64_t cfa_offset;
    uint64_t cfa_expression;
    uint64_t arguments_size; /* pushed for the call in progress */
    struct cfi_rules rules;
};

/* False if the instructions are damaged. */
bool cfi_row_at(const struct fde *fde, const struct arch *arch, uint64_t address,
                struct cfi_row *row);
