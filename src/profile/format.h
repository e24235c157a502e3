/* The numbers of perf.data: the kernel's <linux/perf_event.h>, and what perf adds to them. */
#pragma once

#include "base/cursor.h"

enum record_type {
    RECORD_MMAP = 1,
    RECORD_LOST = 2,
    RECORD_COMM = 3,
    RECORD_EXIT = 4,
    RECORD_FORK = 7,
    RECORD_SAMPLE = 9,
    RECORD_MMAP2 = 10,
    RECORD_LOST_SAMPLES = 13,
    RECORD_KSYMBOL = 17,

    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUXTRACE = 71,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
};

/* A bit of a record's `misc` means what its type has it mean. */
enum {
    MISC_MODE_MASK = 7,
    MISC_MMAP_IS_DATA = 1 << 13,
    MISC_COMM_IS_EXEC = 1 << 13,
    MISC_FORK_IS_MADE_UP = 1 << 13, /* by perf, for a process that was there before */
    MISC_MMAP_HAS_BUILD_ID = 1 << 14,
    MISC_BUILD_ID_HAS_SIZE = 1 << 15,
    MISC_LOST_TO_FILTER = 1 << 15,
};

enum cpu_mode {
    MODE_OTHER,
    MODE_KERNEL,
    MODE_USER,
};

/* The fields that a sample may have. */
enum {
    SAMPLE_IP = 1 << 0,
    SAMPLE_TID = 1 << 1,
    SAMPLE_TIME = 1 << 2,
    SAMPLE_ADDRESS = 1 << 3,
    SAMPLE_COUNTERS = 1 << 4,
    SAMPLE_CHAIN = 1 << 5,
    SAMPLE_ID = 1 << 6,
    SAMPLE_CPU = 1 << 7,
    SAMPLE_PERIOD = 1 << 8,
    SAMPLE_STREAM_ID = 1 << 9,
    SAMPLE_RAW = 1 << 10,
    SAMPLE_BRANCHES = 1 << 11,
    SAMPLE_REGISTERS = 1 << 12,
    SAMPLE_STACK = 1 << 13,
    SAMPLE_IDENTIFIER = 1 << 16,
};

/* What comes with the value of a counter. */
enum {
    COUNTER_TIME_ENABLED = 1 << 0,
    COUNTER_TIME_RUNNING = 1 << 1,
    COUNTER_ID = 1 << 2,
    COUNTER_GROUP = 1 << 3,
    COUNTER_LOST = 1 << 4,
};

/* In a call chain, a word from here up says whose addresses follow. */
#define CONTEXT_LEAST ((uint64_t)-4095)
#define CONTEXT_KERNEL ((uint64_t)-128)
#define CONTEXT_USER ((uint64_t)-512)
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

#define RECORD_HEADER_SIZE 8
#define BUILD_ID_SIZE 20

struct record {
    uint32_t type;
    uint16_t misc;
    struct cursor body;
};

/* Consumes a record. False, with the cursor as it was, unless all of one is there. */
static inline bool record_take(struct cursor *cursor, struct record *record)
{
    struct cursor rest = *cursor;
    record->type = cursor_u32(&rest);
    record->misc = cursor_u16(&rest);
    record->body = cursor_take(&rest, cursor_u16(&rest) - (uint64_t)RECORD_HEADER_SIZE);
    if (!rest.failed)
        *cursor = rest;
    return !rest.failed;
}

static inline enum cpu_mode record_mode(const struct record *record)
{
    unsigned mode = record->misc & MISC_MODE_MASK;
    return mode <= MODE_USER ? (enum cpu_mode)mode : MODE_OTHER;
}
