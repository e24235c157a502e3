/* The ways in which cores are compressed, each decoded as a stream. They use malloc. */
#pragma once

#include "base/span.h"

#define LONGEST_MAGIC 6

struct flow {
    struct span input;
    uint8_t *output;
    size_t room;
};

struct unpacker {
    const char *magic;
    const char *lack; /* why this build cannot, or NULL */

    /* NULL without memory. */
    void *(*begin)(void);
    /* Moves the flow on as far as it can, even into a further stream. False if that is damaged. */
    bool (*step)(void *state, struct flow *flow);
    void (*end)(void *state);
};

/* By a file's first bytes; NULL if they are not those of a compressed one. */
const struct unpacker *unpacker_for(struct span start);

/* Passes its input on as it is. */
extern const struct unpacker copying_unpacker;
