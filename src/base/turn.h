/* A lock that fork does not leave held: it knows its holder's process. Signal-safe. */
#pragma once

#include <unistd.h>

#include "base/sync.h"

struct turn {
    atomic_uint process;
};

static inline bool turn_is_taken(const struct turn *turn)
{
    return turn->process == (unsigned)getpid();
}

static inline void turn_await_end(struct turn *turn)
{
    for (unsigned own = (unsigned)getpid(); turn->process == own;)
        futex_wait(&turn->process, own);
}

static inline void turn_take(struct turn *turn)
{
    while (atomic_exchange(&turn->process, (unsigned)getpid()) == (unsigned)getpid())
        turn_await_end(turn);
}

static inline void turn_end(struct turn *turn)
{
    turn->process = 0;
    futex_wake_all(&turn->process);
}
