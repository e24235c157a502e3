/* For profilers: it leaks memory and burns time, two calls deep. */
#include <stdlib.h>
#include <time.h>

static void *volatile kept;

__attribute__((noinline)) static int leak_and_burn(void)
{
    kept = malloc(4 << 20);
    while (clock() < CLOCKS_PER_SEC / 10) {
        for (volatile int i = 0; i < 100000; i++)
            continue;
    }
    return kept == NULL;
}

__attribute__((noinline)) static int caller(void)
{
    return leak_and_burn() * 2;
}

int main(void)
{
    return caller() * 3;
}
