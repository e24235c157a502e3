/*
 * A value is a type and a place. Nothing is read until it is needed, and then it is read afresh.
 * As in the public header, NULL goes in and comes out; that holds for types too.
 */
#pragma once

#include "dwarf/arithmetic.h"
#include "target/target.h"
#include "value/type.h"

enum piece_kind {
    PIECE_MISSING,
    PIECE_MEMORY,
    PIECE_REGISTER, /* of the value's frame */
    PIECE_BYTES,
    PIECE_POINTER, /* to a variable that has no address */
};

/* Bits count in the target's order: from the top of each byte on a big-endian one. */
struct piece {
    enum piece_kind kind;
    clew_value_state state; /* why it is missing */
    uint64_t bit_size;
    uint64_t bit_offset; /* into the memory or bytes; in a register, from its least bit */
    uint64_t number;     /* an address, a register, or an offset into `pointee` */
    struct span bytes;
    clew_die pointee;
};

struct clew_value {
    clew_target *target;
    struct type *type;
    const char *name;
    clew_frame *frame;          /* that it was found in, or NULL */
    const struct piece *pieces; /* NULL for plain memory */
    size_t piece_count;
    uint64_t address;
    uint64_t bit_offset; /* from `address`, or into the pieces */
    uint64_t bit_size;   /* 0 unless it is a bit field */
};

/* Where values and made-up types live. clew_target_release rewinds it. */
struct arena *value_arena(clew_target *target);

static inline const struct arch *target_arch(const clew_target *target)
{
    return target->space->unwinding.arch;
}

static inline bool target_is_big_endian(const clew_target *target)
{
    return target->space->unwinding.big_endian;
}

clew_value *value_at(clew_target *target, struct type *type, uint64_t address);
clew_value *value_missing(clew_target *target, struct type *type, clew_value_state state);

/* These two copy what they are given. */
clew_value *value_in_pieces(clew_frame *frame, struct type *type, const struct piece *pieces,
                            size_t count);
clew_value *value_from_bytes(clew_target *target, struct type *type, struct span bytes);

/* Each converts to `type`, which is a number's or a pointer's. */
clew_value *value_from_integer(clew_target *target, struct type *type, uint64_t integer);
clew_value *value_from_real(clew_target *target, struct type *type, long double real);

/* As C's cast between numbers and pointers. NULL for others, but for those of one kind and size. */
clew_value *value_convert(clew_value *value, struct type *type);

/* What it holds now, whatever is assigned later. */
clew_value *value_snapshot(clew_value *value);

/* What is `offset` bytes into it, seen as `type`. */
clew_value *value_part(clew_value *value, struct type *type, uint64_t offset);

/* A copy with that name, which is borrowed. */
clew_value *value_named(clew_value *value, const char *name);

/* NULL unless it is in memory. */
clew_value *value_address_of(clew_value *value);

/* These three see only how it is stored, and no view. A field may be a base's, or anonymous. */
clew_value *value_member(clew_value *record, struct member *member);
clew_value *value_field(clew_value *record, const char *name);
clew_value *value_dereference(clew_value *pointer);

/* A field within fields, as `a.b.c`. */
clew_value *value_path(clew_value *record, const char *path);

/* The `length` elements that start where a pointer points. `element` NULL takes its word. */
clew_value *value_array_from(clew_value *pointer, struct type *element, uint64_t length);

/* What a reference refers to; any other value itself. */
clew_value *value_referent(clew_value *value);

clew_value_state value_read(clew_value *value, uint64_t offset, void *buffer, size_t size);

/* As clew_value_integer, unsigned; and the same of a field. */
bool value_word(clew_value *value, uint64_t *word);
bool value_field_word(clew_value *record, const char *name, uint64_t *word);

/* With all the bits that the host has for them. */
bool value_wide_integer(clew_value *value, wide_integer *integer);
bool value_real(clew_value *value, long double *real);

/* An address-sized number in memory. */
static inline bool target_read_word(clew_target *target, uint64_t address, uint64_t *word)
{
    return space_read_word(&target->space->unwinding, address, word);
}

/* One of an array of those; 0 if it cannot be read. */
static inline uint64_t word_or_zero(clew_target *target, uint64_t address, uint64_t index)
{
    uint64_t word;
    return target_read_word(target, address + index * target_arch(target)->address_size, &word)
               ? word
               : 0;
}

/* Numbers by value, strings by their characters, arrays and structs part by part. */
bool values_are_equal(clew_value *a, clew_value *b);
