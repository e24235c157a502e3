/* With its address set to 0, the unused function covers all the live code of a PIE. */
volatile int sink;

static inline __attribute__((always_inline)) void only_in_unused(void)
{
    sink = 1;
    __asm__ volatile(".fill 65536, 1, 0x90");
    sink = 2;
}

void unused(void)
{
    only_in_unused();
    sink = 3;
    only_in_unused();
}

__attribute__((noinline)) int used(int value)
{
    return sink + value;
}

int main(void)
{
    return used(sink) + 1;
}
