/* Reading values. */
#include "value/pieces.h"

#include "value/frame.h"
#include "value/number.h"

#define UNALIGNED_CHUNK 64

struct piece piece_at(const clew_value *value, uint64_t start, uint64_t most)
{
    start += value->bit_offset;
    if (!value->pieces)
        return (struct piece){PIECE_MEMORY, .bit_size = most, .bit_offset = start % 8,
                              .number = value->address + start / 8};
    for (size_t i = 0; i < value->piece_count; start -= value->pieces[i++].bit_size) {
        struct piece piece = value->pieces[i];
        if (start >= piece.bit_size)
            continue;
        uint64_t size = min_u64(piece.bit_size - start, most);
        bool runs_down = piece.kind == PIECE_REGISTER && target_is_big_endian(value->target);
        piece.bit_offset += runs_down ? piece.bit_size - start - size : start;
        piece.bit_size = size;
        if (piece.kind == PIECE_MEMORY) {
            piece.number += piece.bit_offset / 8;
            piece.bit_offset %= 8;
        }
        return piece;
    }
    return (struct piece){PIECE_MISSING, CLEW_VALUE_OPTIMIZED_OUT, .bit_size = most};
}

void copy_bits(const clew_target *target, uint8_t *to, uint64_t to_start, const uint8_t *from,
               uint64_t from_start, uint64_t count)
{
    if ((to_start | from_start | count) % 8 == 0) {
        memcpy(to + to_start / 8, from + from_start / 8, count / 8);
        return;
    }
    unsigned mirror = target_is_big_endian(target) ? 7 : 0;
    for (; count--; to_start++, from_start++) {
        unsigned bit = (unsigned)from[from_start / 8] >> (from_start % 8 ^ mirror) & 1U;
        unsigned place = to_start % 8 ^ mirror;
        to[to_start / 8] = (uint8_t)((to[to_start / 8] & ~(1U << place)) | bit << place);
    }
}

bool place_in_register(const clew_target *target, const struct piece *piece, size_t size,
                       uint64_t *start)
{
    uint64_t bits = 8 * size;
    *start = target_is_big_endian(target) ? bits - piece->bit_offset - piece->bit_size
                                          : piece->bit_offset;
    return piece->bit_offset <= bits && piece->bit_size <= bits - piece->bit_offset;
}

static bool read_memory(clew_target *target, struct piece piece, uint8_t *to, uint64_t to_start)
{
    if ((to_start | piece.bit_offset | piece.bit_size) % 8 == 0)
        return target_read(target, piece.number, to + to_start / 8, piece.bit_size / 8);
    for (uint64_t done = 0; done < piece.bit_size; done += 8 * UNALIGNED_CHUNK) {
        uint8_t chunk[UNALIGNED_CHUNK + 1];
        uint64_t count = min_u64(piece.bit_size - done, 8 * UNALIGNED_CHUNK);
        if (!target_read(target, piece.number + done / 8, chunk,
                         (piece.bit_offset + count + 7) / 8))
            return false;
        copy_bits(target, to, to_start + done, chunk, piece.bit_offset, count);
    }
    return true;
}

static clew_value_state read_piece(const clew_value *value, struct piece piece, uint8_t *to,
                                   uint64_t to_start)
{
    clew_target *target = value->target;
    struct register_bytes bytes;
    uint64_t start = piece.bit_offset;
    switch (piece.kind) {
    case PIECE_MEMORY:
        return read_memory(target, piece, to, to_start) ? CLEW_VALUE_PRESENT
                                                        : CLEW_VALUE_UNREADABLE;
    case PIECE_REGISTER:
        if ((piece.state = frame_get_register(value->frame, piece.number, &bytes)))
            return piece.state;
        if (!place_in_register(target, &piece, bytes.size, &start))
            return CLEW_VALUE_UNAVAILABLE;
        copy_bits(target, to, to_start, bytes.data, start, piece.bit_size);
        return CLEW_VALUE_PRESENT;
    case PIECE_BYTES:
        if (start > 8 * piece.bytes.size || piece.bit_size > 8 * piece.bytes.size - start)
            return CLEW_VALUE_OPTIMIZED_OUT;
        copy_bits(target, to, to_start, piece.bytes.data, start, piece.bit_size);
        return CLEW_VALUE_PRESENT;
    case PIECE_POINTER:
        return CLEW_VALUE_SYNTHETIC;
    default:
        return piece.state ? piece.state : CLEW_VALUE_OPTIMIZED_OUT;
    }
}

static clew_value_state read_bits(const clew_value *value, uint64_t start, uint64_t count,
                                  uint8_t *to)
{
    clew_value_state state = CLEW_VALUE_PRESENT;
    for (uint64_t done = 0; done < count && !state;) {
        struct piece piece = piece_at(value, start + done, count - done);
        state = read_piece(value, piece, to, done);
        done += piece.bit_size;
    }
    return state;
}

/* Its place counts from the other end of each byte too, so whole bytes are read. */
static clew_value_state read_swapped_field(const clew_value *value, wide_integer *field)
{
    uint8_t bytes[WIDEST_NUMBER] = {0};
    uint64_t start = value->bit_offset % 8;
    uint64_t size = (start + value->bit_size + 7) / 8;
    if (size > sizeof bytes)
        return CLEW_VALUE_UNAVAILABLE;
    clew_value_state state = read_bits(value, -start, 8 * size, bytes);
    bool big_endian = is_big_endian(value->target, value->type);
    *field = load_in_order(big_endian, bytes, size) >>
             (big_endian ? 8 * size - start - value->bit_size : start);
    return state;
}

static clew_value_state read_field(const clew_value *value, wide_integer *field)
{
    uint8_t bytes[WIDEST_NUMBER] = {0};
    clew_value_state state = read_bits(value, 0, value->bit_size, bytes);
    *field = load_integer(value->target, bytes, sizeof bytes);
    if (target_is_big_endian(value->target))
        *field >>= 8 * sizeof bytes - value->bit_size;
    return state;
}

/* A bit field reads as a whole number of its type. */
static clew_value_state read_bit_field(const clew_value *value, uint8_t bytes[WIDEST_NUMBER])
{
    const struct type *type = value->type;
    if (value->bit_size > 8 * WIDEST_NUMBER || type->size > WIDEST_NUMBER)
        return CLEW_VALUE_UNAVAILABLE;
    wide_integer field = 0;
    clew_value_state state = (type->is_swapped ? read_swapped_field : read_field)(value, &field);
    store_in_order(is_big_endian(value->target, type), bytes, type->size,
                   extend_bits(field, value->bit_size, type->is_signed));
    return state;
}

clew_value_state value_read(clew_value *value, uint64_t offset, void *buffer, size_t size)
{
    if (!value)
        return CLEW_VALUE_UNAVAILABLE;
    if (!value->bit_size)
        return read_bits(value, 8 * offset, 8 * (uint64_t)size, buffer);
    uint8_t bytes[WIDEST_NUMBER] = {0};
    if (!span_holds((struct span){bytes, sizeof bytes}, offset, size))
        return CLEW_VALUE_UNAVAILABLE;
    clew_value_state state = read_bit_field(value, bytes);
    memcpy(buffer, bytes + offset, size);
    return state;
}

bool clew_value_read(clew_value *value, uint64_t offset, void *buffer, size_t size)
{
    return value && offset <= value->type->size && size <= value->type->size - offset &&
           !value_read(value, offset, buffer, size);
}

clew_value_state clew_value_state_of(clew_value *value)
{
    uint8_t bytes[WIDEST_NUMBER] = {0};
    if (!value)
        return CLEW_VALUE_UNAVAILABLE;
    if (type_is_number(value->type))
        return value_bits(value, &(wide_integer){0});
    uint64_t size = 8 * min_u64(value->type->size, UINT64_MAX / 16);
    if (!size) {
        bool is_nothing = value->type->kind != CLEW_KIND_ARRAY && !value->type->is_incomplete;
        bool is_missing = value->piece_count == 1 && value->pieces->kind == PIECE_MISSING;
        return is_missing && !is_nothing ? value->pieces->state : CLEW_VALUE_PRESENT;
    }
    clew_value_state state = CLEW_VALUE_OPTIMIZED_OUT;
    for (uint64_t done = 0; done < size;) {
        struct piece piece = piece_at(value, done, size - done);
        done += piece.bit_size;
        piece.bit_size = min_u64(piece.bit_size, 8);
        clew_value_state own = read_piece(value, piece, bytes, 0);
        if (own == CLEW_VALUE_PRESENT || own == CLEW_VALUE_SYNTHETIC)
            return CLEW_VALUE_PRESENT;
        state = own == CLEW_VALUE_OPTIMIZED_OUT ? state : own;
    }
    return state;
}

bool clew_value_address(const clew_value *value, uint64_t *address)
{
    if (!value || value->bit_size)
        return false;
    uint64_t size = 8 * max_u64(value->type->size, 1);
    struct piece piece = piece_at(value, 0, size);
    *address = piece.number;
    return piece.kind == PIECE_MEMORY && piece.bit_size == size && !piece.bit_offset;
}
