// Catches what is thrown from a call whose arguments were pushed, often enough to show a leak.
#include <stdio.h>

__attribute__((noinline)) void callee(long a, long b, long c, long d, long e, long f, long g,
                                      long h)
{
    throw a + b + c + d + e + f + g + h;
}

int main(int argc, char **)
{
    long sum = 0;
    for (long i = 0; i < 1000; i++) {
        try {
            callee(i, 1, 2, 3, 4, 5, 6, argc);
        } catch (long value) {
            sum += value;
        }
    }
    printf("%ld\n", sum);
}
