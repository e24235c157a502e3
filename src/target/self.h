/* Our own process as an address space. One of these lasts for one walk, on the walker's stack. */
#pragma once

#include "base/range_map.h"
#include "unwind/rule_cache.h"

#define SELF_CACHE_ENTRIES 8192

struct self_space {
    struct address_space space;
    struct range stack;        /* readable without a probe */
    struct range probed;       /* the run of pages last probed, on this walk */
    struct witness checked[2]; /* the last that were found unchanged, on this walk */
};

/* Shared by all threads. */
extern struct cached_rule self_cached_rules[SELF_CACHE_ENTRIES];

/* `sp` is on the stack that the caller runs on. */
void self_space_init(struct self_space *self, uint64_t sp);

bool self_check_witness(struct self_space *self, struct witness witness);

static ALWAYS_INLINE bool self_is_unchanged(struct self_space *self, struct witness witness)
{
    return memcmp(&self->checked[0], &witness, sizeof witness) == 0 ||
           self_check_witness(self, witness);
}
