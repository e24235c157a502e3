/* Running the expressions that say where variables are. */
#pragma once

#include "dwarf/expression.h"
#include "value/frame.h"
#include "value/number.h"

/* What an expression is evaluated in. */
struct setting {
    clew_target *target;
    clew_frame *frame;         /* or NULL */
    const clew_thread *thread; /* or NULL */
    uint64_t bias;
    unsigned *fuel; /* how many more expressions may be run on behalf of the first; or NULL */
    const struct arrival *arrival; /* in place of the frame that a tail call took away */
};

struct setting setting_of(clew_frame *frame);

/* A variable, parameter or constant, by its location or its constant value. */
clew_value *value_of_variable(struct setting setting, struct variable *variable);
clew_value *value_of_die(struct setting setting, clew_die die);

/* An argument or local, or NULL. */
clew_value *frame_variable(clew_frame *frame, const char *name);

clew_value *value_at_location(struct setting setting, struct type *type,
                              struct expression location);

/* `pushed`, unless NULL, is on the stack at the start. */
clew_value_state evaluate_operand(struct setting setting, struct expression expression,
                                  const uint64_t *pushed, struct operand *result);

/* Gives a variable-length array its lengths. Any other type is returned as it is. */
struct type *type_in_frame(clew_frame *frame, struct type *type);

/* What a caller passed: in a register, where a register points, or for a parameter that is gone. */
struct passed {
    uint64_t register_number;
    bool is_pointee;
    clew_die parameter;
};

/* Evaluates what the caller's call site says of it, if that is sure to be the call. */
clew_value_state entry_value(struct setting setting, struct passed passed, struct operand *result);

/* What the frame, which must have a spot, put in a register for the call that it is making. */
bool value_passed(struct setting setting, uint64_t register_number, struct operand *result);

bool thread_local_address(struct setting setting, clew_die variable, uint64_t offset,
                          uint64_t *address);

/* For location.c and typed_operations.c. */
struct run {
    struct evaluator evaluator;
    struct setting setting;
    struct expression expression;
    clew_value_state state; /* why the piece in hand is lost; later pieces may still be had */
    bool wants_location;
    bool is_placed; /* so the piece is not at the address on the stack */
    struct piece piece;
    struct vector pieces;
};

struct typed_number {
    const struct type *type;
    wide_integer bits; /* an integer's are extended by its sign */
};

static inline struct run *run_of(const struct machine *machine)
{
    return CONTAINER_OF(machine->evaluator, struct run, evaluator);
}

static inline void run_note(struct run *run, clew_value_state state)
{
    run->state = run->state ? run->state : state;
}

/* The DIE at an offset from the start of the expression's unit. */
clew_die run_die_at(const struct run *run, uint64_t offset);

/* Gives the top of the stack the type that the cursor is at, with its value or with its bits. */
void retype_top(struct machine *machine, bool converts);

/* False for an operation that has nothing to do with types. */
bool run_typed_operation(struct machine *machine, uint8_t operation);
