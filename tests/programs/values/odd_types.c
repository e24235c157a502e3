/* Types whose bytes do not mean what they seem to. */
#ifdef __clang__
typedef float three __attribute__((ext_vector_type(3)));
three vectors[2] = {{1, 2, 3}, {4, 5, 6}};
union {
    unsigned char byte;
    _BitInt(5) narrow;
} padded = {0x7d};
#else
struct __attribute__((scalar_storage_order("big-endian"))) {
    unsigned whole;
    short pair[2];
    float real;
    int low : 4, high : 12;
} swapped = {1, {-2, 3}, 1.5F, 5, -600};
_Decimal32 decimal = 1.5DF;
#endif

_Complex int gaussian = 3 + 4i;
__float128 third = 1.0Q / 3;
volatile double factor = 1.5;

__attribute__((noinline)) static int unused_result(int number)
{
    factor = number;
    return number * 77;
}

__attribute__((noinline)) double in_x87(double given)
{
    double product = given * factor;
    long double tripled = product * 3;
    (void)tripled;
    __asm__ volatile("int3\n\tnop" : : "t"(product));
    return product;
}

__attribute__((noinline)) int rows(int count, int (*grid)[count])
{
#ifndef __clang__
    struct {
        char text[count];
        int tail;
    } record;
    __builtin_memcpy(record.text, "ab", 3);
    record.tail = 77;
#endif
    __asm__ volatile("int3" ::: "memory");
    return grid[1][0];
}

int main(int argc, char **argv)
{
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
    rows(argc + 2, grid);
    in_x87(factor);
    unused_result(argc);
    (void)argv;
}
