/* DWARF expressions that compute a value. Bounded in steps and in stack. */
#pragma once

#include "base/span.h"

enum evaluation {
    EVALUATED,
    EVALUATION_LACKS_REGISTER,
    EVALUATION_LACKS_MEMORY,
    EVALUATION_INVALID,
};

/* How an expression gets at the program. Embed it to carry more. */
struct evaluator {
    uint8_t address_size;
    bool big_endian;
    uint64_t load_bias; /* added to DW_OP_addr */
    bool (*read_register)(struct evaluator *evaluator, uint64_t number, uint64_t *value);
    bool (*read_memory)(struct evaluator *evaluator, uint64_t address, size_t size,
                        uint64_t *value);
};

/* `pushed`, unless NULL, is on the stack at the start. */
enum evaluation expression_evaluate(struct evaluator *evaluator, struct span expression,
                                    const uint64_t *pushed, uint64_t *result);
