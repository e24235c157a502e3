/* The scalars that a type is made of, which is all that calling conventions ask about it. */
#pragma once

#include "value/value.h"

/* No convention has more in registers than four vectors. */
#define LARGEST_IN_REGISTERS 64

#define MOST_LEAVES 128

enum leaf_kind {
    LEAF_INTEGER, /* or the bytes of a bit field */
    LEAF_POINTER,
    LEAF_REAL,
    LEAF_X87,
    LEAF_VECTOR,
    LEAF_GAP, /* wider than alignment needs, so perhaps a bit field that has no name */
};

struct leaf {
    uint8_t offset;
    uint8_t size;
    enum leaf_kind kind;
    bool is_signed;
};

struct leaves {
    struct leaf items[MOST_LEAVES];
    size_t count;
    bool needs_memory;        /* it is too large or misaligned, or C++ may not copy its bits */
    bool is_doubtful;         /* DWARF does not tell enough of it */
    bool is_more_than_fields; /* it has an array, a union, or variants that differ in shape */
};

void find_leaves(clew_target *target, struct type *type, struct leaves *leaves);

enum cxx_copying {
    COPIED_AS_BITS,
    COPIED_IN_DOUBT,
    KEEPS_ITS_ADDRESS,
};

/* cxx_copying.c. Of the class itself, whatever its bases and members are like. */
enum cxx_copying cxx_copying_of(const struct type *class);
