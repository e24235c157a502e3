/* C's values, and the places where optimizers leave them. It dies in `stop`. */
#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#define APART __attribute__((noinline))
#define KEEP(variable) __extension__({ __asm__ volatile("" : : "r"(&(variable)) : "memory"); })

enum colour {
    RED,
    GREEN = 5,
    BLUE = -2
};
enum access {
    READ = 1,
    WRITE = 2,
    RUN = 8
};

struct point {
    int x, y;
};

struct mixed {
    float weight;
    short small;
    long large;
};

struct bits {
    unsigned low : 3;
    int negative : 7;
    bool flag : 1;
    unsigned long long wide : 45;
    enum colour colour : 4;
};

struct node {
    struct node *next;
    union {
        int whole;
        unsigned char parts[4];
    };
    struct {
        double real;
    } inner;
    char rest[];
};

volatile int sink = 1;
int table[30] = {1, 2, 3};
struct point origin = {-1, 7};
static const char *const words[] = {"one", "two", NULL};
__thread int mine = 11;

APART int stop(int code)
{
    if (sink)
        __builtin_trap();
    return code;
}

static inline __attribute__((always_inline)) int through(const struct point *at, int scale,
                                                         int unused)
{
    (void)unused;
    int product = at->x * scale;
    return stop(product) + at->y;
}

APART int in_pieces(struct point point, struct mixed mixed, double ratio)
{
    const int constant = 42;
    const double half = 0.5;
    double doubled = ratio * 2;
    struct point moved = {point.x + 1, 9};
    sink = (int)(doubled + mixed.weight + half);
    return through(&moved, constant, 3) + point.y + mixed.small;
}

/* Its arguments are dead after the call, so only its caller can tell what they were. */
APART int forgets(int count, long total, const char *label, double ratio)
{
    sink = count + (int)total + label[0];
    return in_pieces((struct point){count, 4}, (struct mixed){1.5F, -3, total}, ratio) + 1;
}

APART int variable_length(int rows, int columns)
{
    static int calls = 6;
    int grid[rows][columns];
    for (int i = 0; i < rows * columns; i++)
        grid[i / columns][i % columns] = i;
    KEEP(grid);
    calls += sink;
    int result = forgets(17, -5000000000L, "label", 2.25);
    KEEP(grid);
    return result + rows + columns + calls;
}

APART int aggregates(void)
{
    struct bits bits = {5, -9, true, 0x123456789ab, BLUE};
    struct node node = {&node, {0x01020304}, {0.1}};
    int matrix[2][3] = {{1, 2, 3}, {4, 5, 6}};
    short runs[40] = {7, 7, 8};
    int many[300];
    char padded[32] = "ab\n\"\\\033";
    char exact[3] = {'x', 'y', 'z'};
    char accented[] = "caf\303\251 \377";
    wchar_t wide[] = L"wide";
    char lengthy[400];
    const char *texts[] = {words[1], "", NULL, (const char *)8, lengthy};
    for (int i = 0; i < 300; i++)
        many[i] = i;
    for (size_t i = 0; i < sizeof lengthy; i++)
        lengthy[i] = (char)('a' + i % 26);
    KEEP(bits), KEEP(node), KEEP(matrix), KEEP(runs), KEEP(many), KEEP(padded), KEEP(exact);
    KEEP(accented), KEEP(wide), KEEP(texts);
    return variable_length(sink + 1, sink + 2) + 1;
}

APART int scalars(void)
{
    char letter = 'a', quote = '\'';
    signed char negative = -3;
    uint8_t byte = 200;
    bool truth = true;
    unsigned long long largest = UINT64_MAX;
    __int128 huge = -((__int128)1 << 100);
    float single = 0.1F;
    double reals[] = {3.14, -0.0, 1e300, 5e-324, INFINITY, NAN};
    long double extended = 1.25L;
    double complex turned = 1 + 2 * I;
    enum colour colours[] = {GREEN, BLUE, 3};
    enum access accesses[] = {READ | RUN, WRITE | 16, 0};
    int (*function)(int) = stop;
    int *into_table = &table[2];
    void *nothing = NULL;
    KEEP(letter), KEEP(quote), KEEP(negative), KEEP(byte), KEEP(truth), KEEP(largest), KEEP(huge);
    KEEP(single), KEEP(reals), KEEP(extended), KEEP(turned), KEEP(colours), KEEP(accesses);
    KEEP(function), KEEP(into_table), KEEP(nothing);
    {
        int letter = 99;
        KEEP(letter);
        return aggregates() + 1;
    }
}

int main(void)
{
    mine += sink;
    return scalars() + words[sink][0];
}
