/*
 * The one reader of untrusted bytes. A read past the end gives zero, and the failure sticks: check
 * `failed` once per record, and before a value sizes, indexes or loops.
 *
 * Everything is inline so that a local cursor stays in registers.
 */
#pragma once

#include "base/span.h"

struct cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool big_endian;
    bool failed;
};

static ALWAYS_INLINE struct cursor cursor_over(struct span bytes, bool big_endian)
{
    if (!bytes.data)
        return (struct cursor){.big_endian = big_endian};
    return (struct cursor){bytes.data, bytes.data + bytes.size, big_endian, false};
}

static ALWAYS_INLINE size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static ALWAYS_INLINE bool cursor_at_end(const struct cursor *cursor)
{
    return cursor->at == cursor->end;
}

static ALWAYS_INLINE struct span cursor_rest(const struct cursor *cursor)
{
    return (struct span){cursor->at, cursor_left(cursor)};
}

static ALWAYS_INLINE void cursor_fail(struct cursor *cursor)
{
    cursor->at = cursor->end;
    cursor->failed = true;
}

static ALWAYS_INLINE bool cursor_skip(struct cursor *cursor, uint64_t size)
{
    if (UNLIKELY(size > cursor_left(cursor) || !cursor->at)) {
        cursor_fail(cursor);
        return false;
    }
    cursor->at += size;
    return true;
}

static ALWAYS_INLINE struct cursor cursor_at(struct span bytes, uint64_t offset, bool big_endian)
{
    struct cursor cursor = cursor_over(bytes, big_endian);
    cursor_skip(&cursor, offset);
    return cursor;
}

static ALWAYS_INLINE struct span cursor_bytes(struct cursor *cursor, uint64_t size)
{
    const uint8_t *start = cursor->at;
    return cursor_skip(cursor, size) ? (struct span){start, size} : (struct span){0};
}

/* Consumes `size` bytes and returns a cursor bounded to them. */
static ALWAYS_INLINE struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
    struct cursor part = cursor_over(cursor_bytes(cursor, size), cursor->big_endian);
    part.failed = cursor->failed;
    return part;
}

static ALWAYS_INLINE void cursor_copy(struct cursor *cursor, void *value, size_t size)
{
    if (UNLIKELY(size > cursor_left(cursor))) {
        cursor_fail(cursor);
        memset(value, 0, size);
        return;
    }
    memcpy(value, cursor->at, size);
    cursor->at += size;
}

static ALWAYS_INLINE uint8_t cursor_u8(struct cursor *cursor)
{
    if (UNLIKELY(cursor_at_end(cursor))) {
        cursor->failed = true;
        return 0;
    }
    return *cursor->at++; /* NOLINT(clang-analyzer-core.NullDereference): NULL is at its end */
}

static ALWAYS_INLINE uint16_t cursor_u16(struct cursor *cursor)
{
    uint16_t value;
    cursor_copy(cursor, &value, sizeof value);
    return cursor->big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap16(value);
}

static ALWAYS_INLINE uint32_t cursor_u32(struct cursor *cursor)
{
    uint32_t value;
    cursor_copy(cursor, &value, sizeof value);
    return cursor->big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap32(value);
}

static ALWAYS_INLINE uint64_t cursor_u64(struct cursor *cursor)
{
    uint64_t value;
    cursor_copy(cursor, &value, sizeof value);
    return cursor->big_endian == HOST_IS_BIG_ENDIAN ? value : __builtin_bswap64(value);
}

/* An unsigned number of `size` bytes; more than 8 is a failure. */
static ALWAYS_INLINE uint64_t cursor_uint(struct cursor *cursor, size_t size)
{
    /* Sizes that come from the data are hard to predict, so read a word and mask it. */
    if (!__builtin_constant_p(size) && !HOST_IS_BIG_ENDIAN &&
        LIKELY(!cursor->big_endian && size <= 8 && cursor_left(cursor) >= 8)) {
        uint64_t word = *(const unaligned_u64 *)cursor->at;
        cursor->at += size;
        return word & ~(UINT64_MAX << 4 * size << 4 * size);
    }
    if (size == 4)
        return cursor_u32(cursor);
    if (size == 8)
        return cursor_u64(cursor);
    if (size > 8) {
        cursor_fail(cursor);
        return 0;
    }
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)cursor_u8(cursor) << 8 * (cursor->big_endian ? size - 1 - i : i);
    return value;
}

/* A signed number of 1 to 8 bytes. */
static ALWAYS_INLINE int64_t cursor_int(struct cursor *cursor, size_t size)
{
    uint64_t sign = (uint64_t)1 << ((8 * size - 1) & 63);
    return (int64_t)((cursor_uint(cursor, size) ^ sign) - sign);
}

/* Bits past the 64th are dropped: linkers pad these numbers to any length. */
static ALWAYS_INLINE uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
    uint8_t byte = cursor_u8(cursor);
    uint64_t value = byte & 0x7f;
    unsigned shift = 7;
    while (UNLIKELY(byte & 0x80)) {
        byte = cursor_u8(cursor);
        if (shift < 64) {
            value |= (uint64_t)(byte & 0x7f) << shift;
            shift += 7;
        }
    }
    if (is_signed && shift < 64) {
        uint64_t sign = (uint64_t)1 << (shift - 1);
        value = (value ^ sign) - sign;
    }
    return value;
}

static ALWAYS_INLINE uint64_t cursor_uleb(struct cursor *cursor)
{
    return cursor_leb128(cursor, false);
}

static ALWAYS_INLINE int64_t cursor_sleb(struct cursor *cursor)
{
    return (int64_t)cursor_leb128(cursor, true);
}

/* A NUL-terminated string; "" on failure. */
static ALWAYS_INLINE const char *cursor_string(struct cursor *cursor)
{
    const uint8_t *start = cursor->at;
    const uint8_t *nul = cursor_at_end(cursor) ? NULL : memchr(start, 0, cursor_left(cursor));
    if (UNLIKELY(!nul)) {
        cursor_fail(cursor);
        return "";
    }
    cursor->at = nul + 1;
    return (const char *)start;
}
