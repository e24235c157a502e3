/* Calls one function as often as its argument says, for a breakpoint there to be hit. */
#include <stdlib.h>

long total;

void visit(long number)
{
    total += number;
}

int main(int argc, char **argv)
{
    long count = argc > 1 ? atol(argv[1]) : 0;
    for (long number = 0; number <= count; number++)
        visit(count - number);
    return 0;
}
