/* Writing protocol buffers. A message is built in a vector of bytes, since its size goes first. */
#pragma once

#include "base/vector.h"
#include "base/writer.h"

#define LONGEST_VARINT 10

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_BYTES = 2,
};

static ALWAYS_INLINE size_t encode_varint(uint8_t *bytes, uint64_t value)
{
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    return size;
}

/* In place, since a profile has one for each frame of each stack. */
static ALWAYS_INLINE void put_varint(struct vector *message, uint64_t value)
{
    size_t needed = message->count + LONGEST_VARINT;
    if (LIKELY(needed <= message->capacity) || vector_reserve(message, 2 * needed, 1))
        message->count += encode_varint((uint8_t *)message->items + message->count, value);
}

/* Zero is what a missing field means. */
static inline void put_number(struct vector *message, unsigned field, uint64_t value)
{
    if (value) {
        put_varint(message, field << 3 | WIRE_VARINT);
        put_varint(message, value);
    }
}

/* Makes a field of `part`, which is a message or packed numbers, and empties it. */
static inline void put_part(struct vector *message, unsigned field, struct vector *part)
{
    put_varint(message, field << 3 | WIRE_BYTES);
    put_varint(message, part->count);
    vector_append(message, part->items, part->count, 1);
    part->count = 0;
}

/* A field of the outermost message, which has no size and so can be written as it comes. */
static inline void write_field(struct writer *writer, unsigned field, const void *bytes,
                               size_t size)
{
    uint8_t heading[2 * LONGEST_VARINT];
    size_t used = encode_varint(heading, field << 3 | WIRE_BYTES);
    write_bytes(writer, heading, used + encode_varint(heading + used, size));
    write_bytes(writer, bytes, size);
}
