/* Changing values. */
#include "base/error.h"
#include "value/frame.h"
#include "value/number.h"
#include "value/pieces.h"

static bool write_memory(clew_target *target, struct piece piece, const uint8_t *from,
                         uint64_t from_start, clew_error *error)
{
    size_t size = (piece.bit_offset + piece.bit_size + 7) / 8;
    uint8_t *bytes = arena_alloc(value_arena(target), size);
    if (!bytes)
        return fail_no_memory(error);
    if (!target_read(target, piece.number, bytes, size))
        return fail(error, CLEW_ERROR_ARGUMENT, "that memory cannot be read");
    copy_bits(target, bytes, piece.bit_offset, from, from_start, piece.bit_size);
    return clew_target_write(target, piece.number, bytes, size, error);
}

static bool write_register(clew_value *value, struct piece piece, const uint8_t *from,
                           uint64_t from_start, clew_error *error)
{
    struct register_bytes bytes;
    uint64_t start;
    if (frame_get_register(value->frame, piece.number, &bytes) ||
        !place_in_register(value->target, &piece, bytes.size, &start))
        return fail(error, CLEW_ERROR_ARGUMENT, "the frame no longer has that register");
    copy_bits(value->target, bytes.data, start, from, from_start, piece.bit_size);
    return frame_set_register(value->frame, piece.number, &bytes, error);
}

static bool has_a_home(const clew_value *value, uint64_t bits)
{
    for (uint64_t done = 0; done < bits;) {
        struct piece piece = piece_at(value, done, bits - done);
        if (piece.kind != PIECE_MEMORY && piece.kind != PIECE_REGISTER)
            return false;
        done += piece.bit_size;
    }
    return true;
}

bool clew_value_assign(clew_value *value, clew_value *source, clew_error *error)
{
    value = value_referent(value);
    source = value ? value_convert(source, value->type) : NULL;
    if (!source)
        return fail(error, CLEW_ERROR_ARGUMENT, "a value of that type cannot be assigned to it");
    if (value->bit_size && value->type->is_swapped)
        return fail(error, CLEW_ERROR_ARGUMENT, "it is a bit field in another byte order");
    clew_target *target = value->target;
    uint64_t size = value->type->size;
    uint64_t bits = value->bit_size ? min_u64(value->bit_size, 8 * size) : 8 * size;
    if (!has_a_home(value, bits))
        return fail(error, CLEW_ERROR_ARGUMENT, "it is neither in memory nor in a register");
    uint8_t *bytes = arena_alloc(value_arena(target), size);
    if (!bytes)
        return fail_no_memory(error);
    if (value_read(source, 0, bytes, size))
        return fail(error, CLEW_ERROR_ARGUMENT, "the new value cannot be read");
    uint64_t start = target_is_big_endian(target) ? 8 * size - bits : 0;
    for (uint64_t done = 0; done < bits;) {
        struct piece piece = piece_at(value, done, bits - done);
        if (!(piece.kind == PIECE_MEMORY
                  ? write_memory(target, piece, bytes, start + done, error)
                  : write_register(value, piece, bytes, start + done, error)))
            return false;
        done += piece.bit_size;
    }
    return true;
}
