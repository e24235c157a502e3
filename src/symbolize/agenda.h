/* Which locations of a batch must be looked up, and in what order. */
#pragma once

#include "symbolize/batch.h"

struct lookup {
    uint64_t key;
    uint64_t index; /* in the batch */
};

/* By module and then by address, so that neighbours find their unit and function in the cache. */
struct agenda {
    struct lookup *lookups;
    size_t count;
    bool has_repeats;
};

/* Answers at once the locations that their modules remember. False if memory runs out. */
bool agenda_make(struct agenda *agenda, struct batch *batch, unsigned flags, struct arena *scratch);

/* After the look-ups, answers the locations that were left out for repeating another. */
void agenda_copy_repeats(const struct agenda *agenda, struct batch *batch);
