/* Needs no libc, so that clang can build it for any CPU. */
#define APART __attribute__((noinline))

struct bits {
    unsigned low : 3;
    int negative : 7;
    unsigned long long wide : 45;
};

struct pair {
    short first;
    signed char second;
};

volatile int sink = 1;

APART int stop(short narrow, long long wide)
{
    struct pair pieces = {narrow, -7};
    const short constant = -300;
    if (sink)
        *(volatile int *)8 = 0;
    return pieces.first + pieces.second + constant + (int)(wide >> 31) + (int)wide;
}

__attribute__((optnone)) void _start(void)
{
    struct bits bits = {5, -9, 0x123456789ab};
    float single = 1.5F;
    long double extended = -2.25L;
    const char *text = "text";
    unsigned short units[] = {1, 256};
    __asm__ volatile("" : : "r"(&bits), "r"(&single), "r"(&extended), "r"(&text) : "memory");
    __asm__ volatile("" : : "r"(units) : "memory");
    sink = stop((short)(sink - 5), sink + 0x500000000);
    for (;;)
        __asm__ volatile("" : : "r"(&bits), "r"(&single), "r"(&extended), "r"(&text), "r"(units));
}
