/* Crashes under FIRST, a function of odd_frames.S. With an argument, prints libgcc's view instead.
 */
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef FIRST
#define FIRST nested_states
#endif

void FIRST(void);
void innermost(void);

static int prints;
int *volatile nowhere;

void innermost(void)
{
    if (!prints)
        *nowhere = 1;
    void *pcs[64];
    for (int i = 1, count = backtrace(pcs, 64); i < count; i++)
        printf("%p\n", pcs[i]);
    exit(0);
}

int main(int argc, char **argv)
{
    prints = argc > 1 && argv[1];
    FIRST();
    return 1;
}
