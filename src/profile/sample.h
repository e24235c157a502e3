/* A sample's record, taken apart. */
#pragma once

#include "profile/events.h"
#include "unwind/frame.h"

struct sample {
    struct event *event;
    enum cpu_mode mode;
    uint32_t pid;
    uint32_t tid;
    uint32_t cpu;
    uint64_t ip;
    uint64_t time;
    uint64_t period;

    /* Arrays of words. Each is empty if it was not recorded. */
    struct cursor counters;
    struct cursor chain;
    struct cursor registers; /* of user space, which a thread of the kernel has none of */
    bool is_32_bit;

    struct span stack;
    bool copy_is_full;
};

/* It borrows the record's bytes. False if that is damaged. */
bool sample_decode(struct sample *sample, struct event *event, const struct record *record);

/* A copy that owns what it needs, which is often much less than the record. NULL without memory. */
struct sample *sample_keep(const struct sample *sample, struct arena *arena);

/* Takes the next of the counters that were read with a sample. False after the last. */
bool sample_next_counter(struct sample *sample, uint64_t *id, uint64_t *value);

/* The innermost frame in user space. False if there is no pc. */
bool sample_user_frame(const struct sample *sample, const struct arch *arch, struct frame *frame);

/* From the registers that perf asks for on it. 0 if that does not tell. */
uint16_t machine_of_registers(uint64_t register_mask);
