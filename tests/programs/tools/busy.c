/* Spends a tenth of a second on a few lines, some of them inlined. */
#include <time.h>

static volatile unsigned sink;

static inline __attribute__((always_inline)) void stir(unsigned value)
{
    sink = sink * 31 + value;
    sink = sink / (value | 1);
}

int main(void)
{
    while (clock() < CLOCKS_PER_SEC / 10) {
        for (unsigned i = 0; i < 1000000; i++)
            stir(i);
    }
    return 0;
}
