/* Operands of every kind, for expressions. It stops in `inspect`. */
#include <stdint.h>

enum color {
    RED,
    GREEN = 5,
    BLUE
};
typedef unsigned short count_t;

struct point {
    int x;
    int y;
};

struct node {
    struct node *next;
    struct point at;
    union {
        int tag;
        unsigned char raw[4];
    };
    unsigned low : 3;
    int high : 5;
    char name[8];
};

signed char sc = -7;
unsigned char uc = 200;
short ss = -30000;
count_t us = 65000;
int si = -123456;
unsigned ui = 4000000000U;
long sl = -9000000000L;
unsigned long ul = 18000000000000000000UL;
float fl = 1.5F;
double db = -2.25;
int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
int primes[] = {2, 3, 5, 7, 11};
const char *greeting = "hello";
const char *nothing;
enum color color = GREEN;
struct node last = {.at = {3, 4}, .tag = 0x01020304, .low = 5, .high = -3, .name = "last"};
struct node first = {.next = &last, .at = {1, 2}, .name = "first"};
static int twin = 1;

int other_twin(void);

static int inspect(struct node *node, int depth)
{
    static int calls = 9;
    int *middle = &primes[2];
    uint64_t mask = 0xff00;
    __builtin_trap();
    return calls + *middle + (int)mask + depth + node->tag;
}

int main(void)
{
    int outer = 41 + twin;
    return inspect(&first, outer) + other_twin();
}
