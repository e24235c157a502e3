/* A library whose frame has a size that the build chooses. */
#ifndef FRAME_SIZE
#define FRAME_SIZE 256
#endif

void call_back(void (*function)(void))
{
    volatile char bytes[FRAME_SIZE];
    for (int i = 0; i < FRAME_SIZE; i++)
        bytes[i] = 0;
    function();
    bytes[0] = 1;
}
