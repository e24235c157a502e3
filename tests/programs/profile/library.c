/* Built twice. The code is of one size, but the frames are not, so the rules of one fail the other.
 */
#ifndef FRAME
#define FRAME 1000
#endif

static volatile unsigned sink;

__attribute__((noipa)) static void NAME(void)
{
    volatile char frame[FRAME];
    for (unsigned i = 0; i < 20000; i++)
        frame[i % 16] = (char)sink;
}

void in_library(void)
{
    NAME();
    sink++;
}
