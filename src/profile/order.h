/*
 * Records in the order of their times. perf empties the buffers of all CPUs in turn, and marks the
 * end of each such round. Whatever is still to come after a round is later than all of the round
 * before, so no more than two are ever held.
 */
#pragma once

#include "profile/recording.h"
#include "profile/sample.h"

struct timed_record {
    uint64_t time;
    struct sample *sample; /* one of the two is NULL */
    struct record *record;
};

struct order {
    struct recording *recording;
    struct vector queue; /* of timed_record */
    size_t next;
    size_t ready; /* how many of the queue may go */
    uint64_t latest;
    struct arena rounds[2];
    unsigned round;
    struct arena scratch;
    bool is_over;
    uint64_t damaged_samples;
};

void order_open(struct order *order, struct recording *recording);
void order_close(struct order *order);

/* It lasts until the next call. NULL at the end, or when there is no memory. */
const struct timed_record *order_next(struct order *order);

bool order_had_memory(const struct order *order);
