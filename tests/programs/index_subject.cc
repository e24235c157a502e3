// Inlined calls in depth, a cold part, a lambda, and assembly that has a symbol but no DIE.
#include <stdio.h>
#include <stdlib.h>

#define INLINED static inline __attribute__((always_inline))

#ifndef SEED
#define SEED 3
#endif

namespace shapes
{
struct Grid {
    explicit Grid(int size);
    int cells[16];
};

__attribute__((noinline)) Grid::Grid(int size)
{
    for (int &cell : cells)
        cell = rand() % size;
}
} // namespace shapes

INLINED int checked(int value)
{
    if (__builtin_expect(value < 0, 0)) {
        fprintf(stderr, "%d is negative\n", value);
        abort();
    }
    return value * SEED;
}

INLINED int twice(int value)
{
    return checked(rand() - value) + checked(rand() + value);
}

template <typename Visitor> __attribute__((noinline)) int each(shapes::Grid &grid, Visitor visit)
{
    int total = 0;
    for (int cell : grid.cells)
        total += visit(cell);
    return total;
}

// A linker may fold these two into one.
extern "C" __attribute__((used, retain)) int first_twin(int value)
{
    return twice(value);
}

extern "C" __attribute__((used, retain)) int second_twin(int value)
{
    return twice(value);
}

asm(".pushsection .text.bare, \"ax\"\n"
    ".type bare, %function\n"
    "bare: nop; nop; ret\n"
    ".size bare, . - bare\n"
    ".popsection");

int main(int argc, char **)
{
    shapes::Grid grid(argc);
    int total = each(grid, [](int cell) { return twice(cell); });
    return total +
           each(
               grid, [&](int cell) __attribute__((noinline)) { return twice(cell + argc); });
}
