#pragma once

extern volatile int sink;

/* Each unit that calls this emits a copy, and the linker keeps one. */
__attribute__((noinline)) inline int in_both_units(int value)
{
    sink = value;
    return sink + 7;
}

int other_unit(int value);
