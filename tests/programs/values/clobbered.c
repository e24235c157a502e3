/* `fatal` fills the registers in which `check` was given its arguments. */
volatile long sink;

__attribute__((noipa, noreturn)) void fatal(long first, long second)
{
    (void)first, (void)second;
    __asm__ volatile("mov $666, %%edi; mov $666, %%esi; mov $666, %%edx" : : : "rdi", "rsi", "rdx");
    __builtin_trap();
}

__attribute__((noipa)) long check(long first, long second, long third)
{
    sink = third;
    if (sink)
        fatal(first, second);
    return first;
}

int main(void)
{
    return check(1, 2, 3) > 0;
}
