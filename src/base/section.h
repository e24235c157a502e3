/*
 * Bytes that may not all be ready. A compressed section is inflated from its start only as far as
 * somebody reads, and one thread can read the ready part while another inflates the rest.
 */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/sync.h"

struct section;

/* Produces a section's bytes in order. It works under the section's lock, in its arena. */
struct section_source {
    /* Sets `data` and `state`. Returns NULL, or why it cannot. */
    const char *(*start)(struct section *section);
    /* Advances `*ready`, to about `wanted` if it can stop there. Returns NULL, or why it cannot. */
    const char *(*produce)(struct section *section, size_t *ready, size_t wanted);
};

struct section {
    const char *name; /* a constant, for errors */
    const uint8_t *data;
    size_t size;
    atomic_size_t ready;
    bool big_endian;

    const struct section_source *source; /* NULL if the bytes were ready from the start */
    struct span stored;                  /* the source's input */
    void *state;
    _Atomic(const char *) failure; /* why `ready` will never reach `size` */
    struct lock lock;
    struct arena arena;
};

void section_init(struct section *section, const char *name, struct span bytes, bool big_endian);
void section_release(struct section *section);

/* Returns how much is ready: less than `wanted` only at the end or after a failure. */
size_t section_produce(struct section *section, uint64_t wanted);

/* The ready bytes from the start: the first `wanted` of them at least, if they can be had. */
static inline struct span section_prefix(struct section *section, uint64_t wanted)
{
    size_t ready = atomic_load_explicit(&section->ready, memory_order_acquire);
    if (UNLIKELY(ready < wanted && ready < section->size))
        ready = section_produce(section, wanted);
    return (struct span){ready ? section->data : NULL, ready};
}

static inline struct span section_whole(struct section *section)
{
    return section_prefix(section, section->size);
}

/* A cursor on exactly these bytes; a failed one if they are not all there. */
static inline struct cursor section_slice(struct section *section, uint64_t offset, uint64_t size)
{
    struct span bytes = section_prefix(section, offset + size);
    struct cursor cursor = cursor_at(bytes, offset, section->big_endian);
    return cursor_take(&cursor, size);
}

/* Enough for any one entry of a list that has no stated length. */
#define SECTION_LOOKAHEAD 256

/* A cursor for such a list. Call section_top_up before each entry. */
static inline struct cursor section_cursor(struct section *section, uint64_t offset)
{
    struct span bytes = section_prefix(section, offset + SECTION_LOOKAHEAD);
    return cursor_at(bytes, offset, section->big_endian);
}

static inline uint64_t section_offset_of(const struct section *section, const uint8_t *byte)
{
    return byte ? (uint64_t)(byte - section->data) : 0;
}

/* How far a cursor that started at `offset` has come. */
static inline uint64_t section_read_since(const struct section *section, uint64_t offset,
                                          const struct cursor *cursor)
{
    return max_u64(section_offset_of(section, cursor->at), offset) - offset;
}

static ALWAYS_INLINE void section_top_up(struct section *section, struct cursor *cursor)
{
    if (UNLIKELY(cursor_left(cursor) < SECTION_LOOKAHEAD) && !cursor->failed)
        *cursor = section_cursor(section, section_offset_of(section, cursor->at));
}

/* The string at `offset`, or NULL if it does not end inside the section. */
const char *section_string(struct section *section, uint64_t offset);
