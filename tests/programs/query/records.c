struct hidden;

struct record {
    char tag;
    long wide;
    unsigned low : 3, high : 7;
    int (*compare)(const void *, const char *const *);
    short grid[2][3];
    char (*row)[4];
    union {
        int whole;
        char parts[4];
    };
    struct hidden *hidden;
    char last;
};

enum sign {
    NEGATIVE = -1,
    POSITIVE = 200
};

struct record record;
enum sign sign;
volatile int sink;

static inline __attribute__((always_inline)) int scale(int value, int factor)
{
    int product = value * factor;
    sink = product; /* twice */
    return product;
}

int main(int count, char **words)
{
    return scale(count, sink) + scale(words[0][0], sink);
}
