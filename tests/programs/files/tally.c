#include "tally.h"

static __attribute__((noinline)) int hidden_square(struct tally *tally, int value)
{
    count_one(tally);
    return value * value;
}

int add_squares(struct tally *tally, int limit)
{
    for (int i = 0; i < limit; i++)
        add(tally, hidden_square(tally, i));
    return tally->sum;
}

void do_nothing(void)
{
}

int add_cubes(struct tally *tally, int limit)
{
    for (int i = 0; i < limit; i++)
        add(tally, i * i * i);
    count_one(tally);
    return tally->count;
}
