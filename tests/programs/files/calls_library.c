#include "tally.h"

/* With its address taken, a function gets a stub of another kind. */
void do_nothing(void);
void (*volatile callback)(void);

int main(int argc, char **argv)
{
    struct tally *tally = (struct tally *)argv;
    callback = do_nothing;
    do_nothing();
    return add_squares(tally, argc) + add_cubes(tally, argc);
}
