/* What clang's optimizer does to locations and to calling conventions. */
#define NOINLINE __attribute__((noinline))

volatile long given = 1, sink;

struct three {
    long a, b, c;
};

struct two {
    long a, b;
};

NOINLINE int narrow(int whole, int other)
{
    unsigned _BitInt(3) low = whole;
    _BitInt(3) signed_low = whole;
    int widened = low, extended = signed_low;
    (void)widened, (void)extended;
    __asm__ volatile("int3\n\tnop" : : "r"(whole), "r"(other));
    return whole;
}

NOINLINE void pass_on(int passed_on, int changed, int left)
{
    changed += (int)given;
    __asm__ volatile("" : : "r"(left));
    sink = narrow(passed_on, changed);
}

NOINLINE static struct three returns_three(long first)
{
    return (struct three){first, first + given, first + 2 * given};
}

NOINLINE __attribute__((ms_abi)) struct two returns_as_on_windows(long first)
{
    return (struct two){first, given};
}

int main(void)
{
    pass_on(30, 40, 50);
    struct three three = returns_three(given);
    sink = three.a + three.b + three.c;
    sink = returns_as_on_windows(given).b;
}
