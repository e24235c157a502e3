/* A Go program's data as it is once loaded. Its table refers to other data by address. */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"

struct go_area {
    uint64_t address;
    struct span bytes;
};

struct go_image {
    const struct go_area *areas;
    size_t area_count;
    bool big_endian;
    uint8_t word_size;
    struct span relocations; /* ELF's dynamic ones with addends: lld leaves their targets zero */
};

/* What the file holds from an address to the end of its area. */
struct span go_image_at(const struct go_image *image, uint64_t address);

/* Up to `size` of those bytes, copied and with their pointers filled in. Empty without memory. */
struct span go_image_relocated(const struct go_image *image, uint64_t address, uint64_t size,
                               struct arena *arena);

/* Offers the address of each word that points to `target`, until `accept` returns true. */
bool go_image_find_pointer(const struct go_image *image, uint64_t target,
                           bool (*accept)(void *context, uint64_t address), void *context);
