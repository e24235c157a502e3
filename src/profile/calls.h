/* The stacks merged by name, with inlined calls, and laid out flat. */
#pragma once

#include "profile/profile.h"

struct call {
    const struct name *name;
    uint32_t depth; /* 0 for an event, and 1 for a thread's name */
    uint64_t own;   /* samples or periods, as was asked */
    uint64_t total;
};

#define EVENT_DEPTH 0

/* Each is followed by its callees, in the order of their names. */
struct calls {
    const struct call *items;
    size_t count;
    uint32_t deepest;
    size_t event_count;
    uint64_t total;
};

/* False when there is no memory. */
bool calls_gather(struct calls *calls, const struct clew_profile *profile, struct arena *arena);
