/* What the examples in each command's help call `server`, and the type of a kernel. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct page {
    unsigned long flags;
} first_page;

static void parse(const char *port)
{
    if (strcmp(port, "8080") == 0)
        abort();
}

int main(int argc, char **argv)
{
    if (argc == 3)
        parse(argv[2]);
    if (argc == 2) {
        puts("ready");
        fflush(stdout);
        return getchar();
    }
    while (clock() < CLOCKS_PER_SEC / 20)
        for (volatile int i = 0; i < 100000; i++)
            continue;
    return 0;
}
