/*
 * Waiting between threads that share a handle. These are bare futexes: a handle that one thread
 * keeps to itself, as a crash handler does, never waits and never enters the kernel.
 */
#pragma once

#include <stdatomic.h>

#include "base/compiler.h"

/* Sleeps while the word holds `expected`. May return early. */
void futex_wait(atomic_uint *word, unsigned expected);
void futex_wake_all(atomic_uint *word);

struct lock {
    atomic_uint state;
};

bool lock_try(struct lock *lock);
void lock_acquire(struct lock *lock);
void lock_release(struct lock *lock);

/* Waits, for a short while at most, for the holder to let go. Does not acquire. */
void lock_pause(struct lock *lock);

/*
 * Work done on first need:
 *
 *     if (once_begin(&unit->lines_once)) {
 *         unit->lines = ...;
 *         once_end(&unit->lines_once);
 *     }
 *
 * Latecomers wait in once_begin and then see the result. A failure is a result like any other.
 */
struct once {
    atomic_uint state;
};

enum {
    ONCE_FRESH,
    ONCE_RUNNING,
    ONCE_AWAITED,
    ONCE_DONE,
};

bool once_contend(struct once *once);
void once_end(struct once *once);

static inline bool once_is_done(const struct once *once)
{
    return atomic_load_explicit(&once->state, memory_order_acquire) == ONCE_DONE;
}

static inline bool once_is_running(const struct once *once)
{
    unsigned state = atomic_load_explicit(&once->state, memory_order_relaxed);
    return state == ONCE_RUNNING || state == ONCE_AWAITED;
}

static inline bool once_begin(struct once *once)
{
    return UNLIKELY(!once_is_done(once)) && once_contend(once);
}
