/* Numbers in columns, and shares. */
#pragma once

#include "base/writer.h"

static inline size_t digits_in(uint64_t value, unsigned base)
{
    size_t count = 1;
    while (value /= base)
        count++;
    return count;
}

/* The spaces that go before so many characters to right-align them. */
static inline void write_padding(struct writer *writer, size_t size, size_t width)
{
    write_repeated(writer, ' ', width - min_u64(size, width));
}

static inline void write_in_column(struct writer *writer, uint64_t value, size_t width)
{
    write_padding(writer, digits_in(value, 10), width);
    write_decimal(writer, value);
}

static inline void write_with_zeros(struct writer *writer, uint64_t value, size_t width)
{
    write_repeated(writer, '0', width - min_u64(digits_in(value, 10), width));
    write_decimal(writer, value);
}

/* As "12.34%", with at least `width` places before the point. */
static inline void write_percent(struct writer *writer, uint64_t part, uint64_t whole, size_t width)
{
    uint64_t hundredths =
        whole ? (uint64_t)(1e4 * (double)min_u64(part, whole) / (double)whole + 0.5) : 0;
    write_in_column(writer, hundredths / 100, width);
    write_char(writer, '.');
    write_with_zeros(writer, hundredths % 100, 2);
    write_char(writer, '%');
}
