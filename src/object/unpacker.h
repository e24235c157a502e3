/* Files that are compressed whole, each kind decoded as a stream. */
#pragma once

#include "base/arena.h"

#define LONGEST_MAGIC 6

struct flow {
    struct span input;
    bool is_last_input;
    uint8_t *output;
    size_t room;
    bool has_ended; /* the last step stopped where a stream does */
};

struct unpacker {
    const char *magic;
    const char *lack; /* why this build cannot, or NULL */

    /* NULL without memory. The state lives in `arena`, and may take more of it in any step. */
    void *(*begin)(struct arena *arena);
    /* Moves the flow on as far as it can, even into a further stream. False if that is damaged. */
    bool (*step)(void *state, struct flow *flow);
    /* NULL unless the state holds more than the arena's memory. */
    void (*end)(void *state);
};

extern const struct unpacker xz_unpacker;
extern const struct unpacker zstd_unpacker;
extern const struct unpacker gzip_unpacker;

/* One of those three, by a file's first bytes; or NULL. None of them calls malloc. */
const struct unpacker *unpacker_for(struct span start);

/*
 * Replaces the bytes of such a file by its contents, in `arena`, and leaves any others as they are.
 * Returns NULL, or why it cannot.
 */
const char *unpack_file(struct span *bytes, struct arena *arena);

/* For the unpackers. */
static inline void flow_advance(struct flow *flow, size_t taken, size_t made)
{
    flow->input = span_from(flow->input, taken);
    flow->output += made;
    flow->room -= made;
}

/* What they give a library in the place of free. */
void leave_to_arena(void *arena, void *block);
