/* A pc table: one number for each address of a function, stored as runs from its entry on. */
#pragma once

#include "pclntab/pclntab.h"

#define GO_NO_VALUE (-1)

struct go_run {
    struct range range;
    int32_t value;
};

struct go_values {
    struct cursor steps;
    uint8_t instruction_size;
    bool has_begun;
    struct go_run run;
};

/* `offset` is one of the function's pc tables. Offset 0 has no runs. */
static inline struct go_values go_values_of(const struct go_table *table,
                                            const struct go_function *function, uint32_t offset)
{
    return (struct go_values){
        .steps = go_cursor(table, offset ? table->pc_tables : (struct span){0}, offset),
        .instruction_size = table->instruction_size,
        .run = {{function->range.start, function->range.start}, GO_NO_VALUE},
    };
}

/* Moves `run` on to the next. After the last one it stays, and the result is false. */
static ALWAYS_INLINE bool go_values_next(struct go_values *values)
{
    uint32_t zigzag = (uint32_t)cursor_uleb(&values->steps);
    uint64_t size = (uint64_t)(uint32_t)cursor_uleb(&values->steps) * values->instruction_size;
    /* A step of 0 ends the table, unless it is the first. */
    if (values->steps.failed || (zigzag == 0 && values->has_begun)) {
        cursor_fail(&values->steps);
        return false;
    }
    struct go_run *run = &values->run;
    run->value = (int32_t)((uint32_t)run->value + (-(zigzag & 1) ^ zigzag >> 1));
    run->range = (struct range){run->range.end, run->range.end + size};
    values->has_begun = true;
    return true;
}
