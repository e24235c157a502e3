/* What the operations of DWARF expressions compute, on integers of any width. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef unsigned __int128 wide_integer;

/* Keeps the low 1 to 128 bits, and fills the rest with zeros or with their sign. */
static inline wide_integer extend_bits(wide_integer integer, uint64_t bits, bool is_signed)
{
    unsigned spare = (128 - bits) & 127;
    return is_signed ? (wide_integer)((__int128)(integer << spare) >> spare)
                     : integer << spare >> spare;
}

/* How many entries an operation of arithmetic takes from the stack; 0 for any other operation. */
unsigned operand_count(uint8_t operation);

bool is_comparison(uint8_t operation);

/* Of a NaN, all three are false. */
bool comparison_holds(uint8_t operation, bool is_less, bool is_equal, bool is_greater);

struct integers {
    wide_integer a;
    wide_integer b; /* if the operation takes two, or has a constant */
    uint64_t bits;
    bool is_signed;
};

/* Only the low bits of the result count. False for a division by zero. */
bool compute_integers(uint8_t operation, struct integers integers, wide_integer *result);
