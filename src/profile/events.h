/* The events that were sampled. Each lays out its records in its own way. */
#pragma once

#include "base/table.h"
#include "base/vector.h"
#include "profile/format.h"

struct event {
    const char *name;
    bool is_tracepoint;
    bool is_clock;           /* so its periods are nanoseconds */
    bool stamps_all;         /* its other records end with some fields of a sample */
    bool counts_by_thread;   /* threads inherit its counters, and each is read with its own count */
    bool overwrites;         /* its oldest records, as a flight recorder does */
    uint64_t period;         /* of a sample that does not state one */
    uint64_t fields;         /* SAMPLE_* */
    uint64_t counter_fields; /* COUNTER_* */
    uint64_t branch_fields;
    uint64_t register_mask;
    uint32_t copy_size;
    uint16_t longest_chain; /* 0 for the kernel's limit */

    struct site *label; /* once it has a sample that is wanted */
    bool is_unwanted;
};

/* An event on one CPU or thread. */
struct counter {
    struct event *event;
    struct table last_values; /* of uint64_t, by thread if it counts so */
};

struct events {
    struct vector list; /* of struct event * */
    struct table counters_by_id;
};

/* From a perf_event_attr, and the ids of its counters. */
void events_add(struct events *events, struct cursor attribute, struct cursor ids);

/* Each takes perf's own names for them, from a feature or a record. */
void events_describe(struct events *events, struct cursor descriptions);
void events_update(struct events *events, struct cursor update);

/* The event that wrote a record of the kernel's. NULL if that cannot be told. */
struct event *events_author(const struct events *events, const struct record *record);

/* Of a record that is not a sample. False if it has none. */
bool event_time_of(const struct event *event, const struct record *record, uint64_t *time);

/* How far the counter has moved since it was last read. 0 when there is no memory. */
uint64_t counter_advance(struct counter *counter, uint32_t tid, uint64_t value,
                         struct arena *arena);

/* A length, and a string that is padded to it. */
const char *take_padded_string(struct cursor *cursor);
