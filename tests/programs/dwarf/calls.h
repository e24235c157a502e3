/* Inlined into both units, from a file that is the main file of neither. */
#pragma once

extern volatile int sink;

int helper(int count);

static inline __attribute__((always_inline)) int from_header(int value)
{
    sink = value;
    return sink * 3;
}
