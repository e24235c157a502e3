/* The programs and libraries loaded in our own process, found without the loader's lock. */
#pragma once

#include <link.h>

#include "base/range_map.h"

struct image {
    uint64_t bias;
    const ElfW(Phdr) * segments;
    size_t segment_count;
    const char *path;
    bool is_permanent; /* loaded at the start, so that dlclose never takes it away */
};

/* The image that has a loaded segment at the address. */
bool self_image_at(uint64_t address, struct image *image);

const ElfW(Phdr) * image_segment_of_type(const struct image *image, uint32_t type);
const ElfW(Phdr) * image_segment_at(const struct image *image, uint64_t address);

/* The bytes from an address to the end of its segment; empty unless that is readable. */
struct span image_bytes_at(const struct image *image, uint64_t address);

struct span image_build_id(const struct image *image);

static inline struct span image_program_headers(const struct image *image)
{
    return (struct span){(const uint8_t *)image->segments,
                         image->segment_count * sizeof *image->segments};
}

/* A hash of its path and its build id, or for want of one its layout. */
uint64_t image_identity(const struct image *image);

/* Whether the bytes can be read in the image that holds `pc`. Quickest in its first page. */
bool self_image_holds(uint64_t pc, uint64_t address, size_t size);
