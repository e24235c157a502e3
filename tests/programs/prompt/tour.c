/* Something for each of the prompt's commands. A comment at a line's end names it for the tests. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct point {
    int x, y;
    unsigned flags : 3;
    char name[8];
    union {
        int whole;
        float real;
    } weight;
    struct point *next;
    int (*compare)(const struct point *, int);
} point;

enum color {
    RED,
    GREEN = 5,
    BLUE
};

int total;
enum color color = GREEN;
double ratios[3] = {0.5, 1.25, -3};
static point far = {.x = 30, .y = 40, .name = "far"};
static point origin = {.x = 1, .y = 2, .name = "origin", .next = &far};

static inline __attribute__((always_inline)) int twice(int value)
{
    return value * 2; /* twice */
}

int square(int side, point corner, const char *label)
{
    int area = side * side; /* area */
    total += twice(area);
    total += twice(corner.x) + label[0] - 'h';
    return area; /* squared */
}

int descend(int depth)
{
    int below = 0;
    if (depth > 0)
        below = descend(depth - 1);
    return below + depth; /* descended */
}

point moved(point from)
{
    from.x++;
    return from;
}

void *work(void *argument)
{
    return argument; /* working */
}

int main(int argc, char **argv)
{
    int sum = 0;
    for (int i = 0; i < 5; i++)
        sum += square(i, origin, "hi"); /* loop */
    sum += descend(3);                  /* after loop */
    sum += moved(origin).x;
    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "thread") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, NULL);
        pthread_join(thread, NULL);
    }
    if (strcmp(mode, "signal") == 0)
        raise(SIGUSR1);
    if (strcmp(mode, "crash") == 0)
        far.next->x = sum; /* crash */
    return sum - 28;
}
