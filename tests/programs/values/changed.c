/* Stops in `stop`, and then prints what its variables have become. */
#include <stdio.h>

#define APART __attribute__((noipa))

struct bits {
    unsigned low : 3;
    int negative : 7;
    unsigned high : 9;
};

struct bits bits = {5, -9, 300};
long double extended = 1;
volatile int sink = 1;

APART double stop(int in_register, double in_vector)
{
    const int constant = 3;
    return in_register * constant + in_vector;
}

APART int saves(int live)
{
    double result = stop(1, 0.5);
    return printf("%d %g ", live, result);
}

int main(void)
{
    int saved = sink;
    saves(sink + 2);
    printf("%d %u %d %u %Lg\n", saved, bits.low, bits.negative, bits.high, extended);
}
