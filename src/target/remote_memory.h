/* Another process's memory, through a small cache of pages. */
#pragma once

#include "base/arena.h"

#define REMOTE_PAGE (4 * KIB)
#define REMOTE_PAGE_COUNT 64

struct remote_memory {
    int tid;
    /* Optional: a debugger takes its patches out of what has been read. */
    void (*restore)(void *context, uint64_t address, uint8_t *bytes, size_t size);
    void *context;

    uint64_t present; /* a bit for each place */
    uint64_t page_numbers[REMOTE_PAGE_COUNT];
    uint8_t (*pages)[REMOTE_PAGE];
};

/* NULL without memory. */
struct remote_memory *remote_new(struct arena *arena);

/* Empties the cache, and reads through that thread from now on. */
static inline void remote_forget(struct remote_memory *memory, int tid)
{
    memory->tid = tid;
    memory->present = 0;
}

/* All of it or nothing. */
bool remote_read(struct remote_memory *memory, uint64_t address, void *buffer, size_t size);
