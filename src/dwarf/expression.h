/* DWARF expressions that compute a value. Bounded in steps and in stack. */
#pragma once

#include "base/cursor.h"

#define STACK_DEPTH 64

enum evaluation {
    EVALUATED,
    EVALUATION_LACKS_REGISTER,
    EVALUATION_LACKS_MEMORY,
    EVALUATION_INVALID,
};

struct machine;

/* How an expression gets at the program. Embed it to carry more. */
struct evaluator {
    uint8_t address_size;
    bool big_endian;
    uint64_t load_bias; /* added to DW_OP_addr */
    bool (*read_register)(struct evaluator *evaluator, uint64_t number, uint64_t *value);
    bool (*read_memory)(struct evaluator *evaluator, uint64_t address, size_t size,
                        uint64_t *value);
    /* Optional. Is shown each operation first, and returns true for one that it has run. */
    bool (*intercept)(struct machine *machine, uint8_t operation);
};

/* `pushed`, unless NULL, is on the stack at the start. */
enum evaluation expression_evaluate(struct evaluator *evaluator, struct span expression,
                                    const uint64_t *pushed, uint64_t *result);

/* The rest is for an evaluator that intercepts: the operations of variables' locations. */
struct operand {
    uint64_t word;
    const struct typed_number *typed; /* the evaluator's own, and only moved about; or NULL */
};

struct machine {
    struct evaluator *evaluator;
    struct span expression;
    struct cursor cursor;
    enum evaluation outcome;
    size_t depth;
    struct operand stack[STACK_DEPTH];
};

/* Leaves the stack as the expression does. */
void machine_run(struct machine *machine, struct evaluator *evaluator, struct span expression,
                 const uint64_t *pushed);

void machine_push(struct machine *machine, struct operand operand);
struct operand machine_pop(struct machine *machine);

/* The first failure sticks, and ends the run. */
static inline void machine_require(struct machine *machine, bool condition,
                                   enum evaluation otherwise)
{
    if (!condition && machine->outcome == EVALUATED)
        machine->outcome = otherwise;
}
