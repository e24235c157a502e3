/* Time for deadlines. Signal-safe. */
#pragma once

#include <time.h>

#include "base/compiler.h"

static inline uint64_t milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static inline struct timespec timespec_of_milliseconds(uint64_t milliseconds)
{
    return (struct timespec){(time_t)(milliseconds / 1000), (long)(milliseconds % 1000) * 1000000};
}

/* For the waits that take a time of day. */
static inline struct timespec time_of_day_after(uint64_t milliseconds)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return timespec_of_milliseconds((uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000 +
                                    milliseconds);
}
