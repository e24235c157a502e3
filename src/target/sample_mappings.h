/* The code that a sampled process has mapped: a vector of sampled_mapping, sorted and disjoint. */
#pragma once

#include "target/sample_file.h"

struct sampled_mapping {
    struct range range;
    uint64_t file_offset;
    struct sampled_file *file;

    /* Worked out when it is first met. */
    bool is_placed;
    struct clew_module *module;
    uint64_t bias;
};

/* It covers what was there. With no file, it only does that. */
void mappings_add(struct vector *mappings, struct sampled_mapping added);

/* NULL if there is none. */
struct sampled_mapping *mappings_find(const struct vector *mappings, uint64_t address);
