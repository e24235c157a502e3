#include "base/sort.h"

#define MOST_FOR_INSERTION 40
#define MOST_DIGIT_BITS 11

static ALWAYS_INLINE void insertion_sort(uint8_t *records, size_t count, size_t size, uint8_t *held)
{
    for (size_t i = 1; i < count; i++) {
        uint64_t key = record_key(records, i, size);
        size_t place = i;
        memcpy(held, records + i * size, size);
        for (; place > 0 && record_key(records, place - 1, size) > key; place--)
            memcpy(records + place * size, records + (place - 1) * size, size);
        memcpy(records + place * size, held, size);
    }
}

struct digit {
    uint64_t least_key; /* subtracted first, so that only the bits of the spread need passes */
    unsigned shift;
    size_t values;
    size_t *places;
};

static ALWAYS_INLINE size_t digit_of(const struct digit *digit, uint64_t key)
{
    return ((key - digit->least_key) >> digit->shift) & (digit->values - 1);
}

static ALWAYS_INLINE void distribute(uint8_t *to, const uint8_t *from, size_t count, size_t size,
                                     struct digit digit)
{
    memset(digit.places, 0, digit.values * sizeof *digit.places);
    for (size_t i = 0; i < count; i++)
        digit.places[digit_of(&digit, record_key(from, i, size))]++;
    for (size_t value = 0, place = 0; value < digit.values; value++) {
        size_t with_value = digit.places[value];
        digit.places[value] = place;
        place += with_value;
    }
    for (size_t i = 0; i < count; i++) {
        size_t place = digit.places[digit_of(&digit, record_key(from, i, size))]++;
        memcpy(to + place * size, from + i * size, size);
    }
}

static unsigned bit_width(uint64_t value)
{
    return 64 - (unsigned)__builtin_clzll(value | 1);
}

static ALWAYS_INLINE bool sort(uint8_t *records, size_t count, size_t size, struct arena *scratch)
{
    uint64_t least = UINT64_MAX;
    uint64_t greatest = 0;
    bool in_order = true;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = record_key(records, i, size);
        in_order &= key >= greatest;
        least = min_u64(least, key);
        greatest = max_u64(greatest, key);
    }
    if (in_order)
        return true;

    uint8_t *other = arena_alloc(scratch, count * size);
    if (!other)
        return false;
    if (count <= MOST_FOR_INSERTION) {
        insertion_sort(records, count, size, other);
        return true;
    }

    unsigned key_bits = bit_width(greatest - least);
    unsigned widest = (unsigned)min_u64(bit_width(count), MOST_DIGIT_BITS);
    unsigned passes = (key_bits + widest - 1) / widest;
    unsigned digit_bits = (key_bits + passes - 1) / passes;
    struct digit digit = {.least_key = least, .values = (size_t)1 << digit_bits};
    digit.places = arena_alloc(scratch, digit.values * sizeof *digit.places);
    if (!digit.places)
        return false;
    uint8_t *from = records;
    for (; digit.shift < key_bits; digit.shift += digit_bits) {
        uint8_t *to = from == records ? other : records;
        distribute(to, from, count, size, digit);
        from = to;
    }
    if (from != records)
        memcpy(records, from, count * size);
    return true;
}

bool sort_by_key(void *records, size_t count, size_t record_size, struct arena *scratch)
{
    struct arena_mark mark = arena_mark(scratch);
    /* A constant size turns each copy into a few moves. */
    bool sorted = record_size == 16   ? sort(records, count, 16, scratch)
                  : record_size == 24 ? sort(records, count, 24, scratch)
                                      : sort(records, count, record_size, scratch);
    arena_rewind(scratch, mark);
    return sorted;
}
