/* The programs in this folder need no libc, so that they build for any CPU and system. */
#pragma once

struct tally {
    volatile int sum;
    volatile int count;
    const char *label;
    struct tally *parent;
};

static inline __attribute__((always_inline)) void count_one(struct tally *tally)
{
    tally->count++;
}

static inline __attribute__((always_inline)) void add(struct tally *tally, int value)
{
    for (int i = 0; i < value; i++) {
        tally->sum += i * value;
        if (tally->sum & 1)
            count_one(tally);
    }
}

int add_squares(struct tally *tally, int limit);
int add_cubes(struct tally *tally, int limit);
