/*
 * An address space made of a set of registers, a copied piece of stack and a list of mappings. One
 * space serves sample after sample, of any process, so that modules and rules are shared.
 */
#pragma once

#include <clew/profile.h>

#include "target/sample_mappings.h"

struct sample_state {
    const struct vector *mappings;
    struct frame frame;
    uint64_t stack_address;
    struct span stack;
};

/* It lives in its space's arena. */
struct clew_sampler {
    struct space_source source;
    struct clew_space *space;
    struct sampled_files files;

    struct sample_state sample;     /* the one in hand */
    struct sampled_mapping *recent; /* of its mappings, or NULL */
    bool read_past_copy;
};

/* NULL on failure. What follows needs a visit of its space. */
struct clew_sampler *sampler_new(const struct arch *arch, bool big_endian,
                                 const clew_sample_files *files, const clew_options *options,
                                 clew_error *error);

/* One machine may run programs of two kinds. Their rules stay apart, as their modules do. */
static inline void sampler_set_arch(struct clew_sampler *sampler, const struct arch *arch)
{
    sampler->space->unwinding.arch = arch;
    sampler->space->unwinding.address_mask = arch->address_mask;
}

/* Call once `sample` is set. Its mappings must then not change until the next. */
static inline void sampler_begin(struct clew_sampler *sampler)
{
    sampler->recent = NULL;
    sampler->read_past_copy = false;
}

struct sampled_mapping *sampler_seek_mapping(struct clew_sampler *sampler, uint64_t address);

/* With its module open, if that can be had. NULL if no code is mapped there. */
static inline struct sampled_mapping *sampler_mapping_at(struct clew_sampler *sampler,
                                                         uint64_t address)
{
    struct sampled_mapping *recent = sampler->recent;
    return recent && range_holds(recent->range, address) ? recent
                                                         : sampler_seek_mapping(sampler, address);
}

/* Why the walk of the sample really ended, given the unwinder's reason and the last frame. */
clew_end sampler_explain_end(struct clew_sampler *sampler, clew_end end,
                             const clew_stack_frame *last);
