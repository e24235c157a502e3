/* Reading a GSYM index in place. It borrows its bytes, and does not change once open. */
#pragma once

#include <clew/error.h>

#include "base/cursor.h"
#include "base/range_map.h"
#include "gsym/format.h"

struct gsym {
    struct span bytes;
    bool big_endian;
    struct span uuid;
    uint64_t base_address;
    uint8_t distance_size;
    uint32_t function_count;
    uint32_t file_count;
    struct span distances;
    struct span record_offsets;
    struct span files;
    struct span strings;
};

bool gsym_recognizes(struct span bytes);

/* Reads the header, and checks that the tables lie inside the bytes. */
bool gsym_open(struct gsym *gsym, struct span bytes, clew_error *error);

struct gsym_function {
    struct range range; /* one of no stated size reaches to the next */
    const char *name;
    uint32_t record_offset;
    struct span lines;
    struct span calls;
    bool is_damaged;
};

struct gsym_function gsym_function(const struct gsym *gsym, uint32_t index);

/*
 * False if no function holds the address. One that is damaged is taken to hold it. Functions may
 * overlap, so `served` is set to the part of its range for which this one is the answer.
 */
bool gsym_find_function(const struct gsym *gsym, uint64_t address, struct gsym_function *function,
                        struct range *served);

/* NULL if it is empty, or not in the table. */
const char *gsym_string(const struct gsym *gsym, uint32_t offset);

/* NULL if there is no such file. */
const char *gsym_file_path(const struct gsym *gsym, uint32_t file, struct arena *arena);
