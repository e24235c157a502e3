/* Frames that are hard to unwind from their every instruction. Stops itself, for step_tracer. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

volatile int count = 5;

__attribute__((noinline)) static int use(char *bytes, int size)
{
    memset(bytes, size, (size_t)size); /* bound lazily, through the PLT */
    return bytes[size - 1];
}

__attribute__((noinline)) static int realigned(int size)
{
    _Alignas(64) char aligned[64];
    char variable[size];
    return use(aligned, 64) + use(variable, size);
}

__attribute__((noinline)) static int several_returns(int way)
{
    struct timespec time;
    if (way == 0)
        return 1;
    if (clock_gettime(CLOCK_MONOTONIC_COARSE, &time) != 0)
        return 2;
    int sum = realigned(way);
    if (sum == count)
        return 3;
    return sum + several_returns(way - 1) * count;
}

int main(void)
{
    __asm__ volatile("int3");
    count = several_returns(2);
    __asm__ volatile("int3");
    return 0;
}
