#include "base/sync.h"

#include <errno.h>
#include <limits.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* From <linux/futex.h>, which musl's toolchains do not have. */
enum {
    WAIT_PRIVATE = 128,
    WAKE_PRIVATE = 129,
};

enum {
    LOCK_FREE,
    LOCK_HELD,
    LOCK_AWAITED,
};

/* Most waits are shorter than the trip through the scheduler. */
#define SPINS 2000
#define PAUSE_NANOSECONDS 100000

static void futex(atomic_uint *word, int operation, unsigned value, const struct timespec *timeout)
{
    int saved_errno = errno;
    syscall(SYS_futex, word, operation, value, timeout, NULL, 0);
    errno = saved_errno;
}

void futex_wait(atomic_uint *word, unsigned expected)
{
    futex(word, WAIT_PRIVATE, expected, NULL);
}

void futex_wake_all(atomic_uint *word)
{
    futex(word, WAKE_PRIVATE, INT_MAX, NULL);
}

static void spin_until(atomic_uint *word, unsigned wanted)
{
    for (int i = 0; i < SPINS && atomic_load_explicit(word, memory_order_relaxed) != wanted; i++)
        continue;
}

bool lock_try(struct lock *lock)
{
    unsigned expected = LOCK_FREE;
    return atomic_compare_exchange_strong(&lock->state, &expected, LOCK_HELD);
}

void lock_acquire(struct lock *lock)
{
    spin_until(&lock->state, LOCK_FREE);
    if (lock_try(lock))
        return;
    while (atomic_exchange(&lock->state, LOCK_AWAITED) != LOCK_FREE)
        futex_wait(&lock->state, LOCK_AWAITED);
}

void lock_release(struct lock *lock)
{
    if (atomic_exchange(&lock->state, LOCK_FREE) == LOCK_AWAITED)
        futex_wake_all(&lock->state);
}

void lock_pause(struct lock *lock)
{
    unsigned expected = LOCK_HELD;
    atomic_compare_exchange_strong(&lock->state, &expected, LOCK_AWAITED);
    futex(&lock->state, WAIT_PRIVATE, LOCK_AWAITED,
          &(struct timespec){.tv_nsec = PAUSE_NANOSECONDS});
}

bool once_contend(struct once *once)
{
    unsigned state = ONCE_FRESH;
    if (atomic_compare_exchange_strong(&once->state, &state, ONCE_RUNNING))
        return true;
    spin_until(&once->state, ONCE_DONE);
    while (!once_is_done(once)) {
        state = ONCE_RUNNING;
        atomic_compare_exchange_strong(&once->state, &state, ONCE_AWAITED);
        futex_wait(&once->state, ONCE_AWAITED);
    }
    return false;
}

void once_end(struct once *once)
{
    if (atomic_exchange(&once->state, ONCE_DONE) == ONCE_AWAITED)
        futex_wake_all(&once->state);
}
