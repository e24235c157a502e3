/* Where the bits of a value are. */
#pragma once

#include "value/value.h"

/* As value_in_pieces, where there may be no frame. */
clew_value *value_of_pieces(clew_target *target, struct type *type, const struct piece *pieces,
                            size_t count);

/* The piece that has the value's bit `start`, cut to begin there and to `most` bits. */
struct piece piece_at(const clew_value *value, uint64_t start, uint64_t most);

/* Bits count as in a piece. */
void copy_bits(const clew_target *target, uint8_t *to, uint64_t to_start, const uint8_t *from,
               uint64_t from_start, uint64_t count);

/* Where a register piece starts among `size` bytes of its register. False if they lack it. */
bool place_in_register(const clew_target *target, const struct piece *piece, size_t size,
                       uint64_t *start);
