#include "tally.h"

static struct tally total;

int main(int argc, char **argv)
{
    total.label = argv[0];
    add(&total, argc);
    return add_squares(&total, argc) + add_cubes(&total, argc);
}
