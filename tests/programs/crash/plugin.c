/* NAME and ROOM are given when it is built. */
#ifndef NAME
#define NAME plugin
#endif
#ifndef ROOM
#define ROOM 1
#endif

static __attribute__((noinline)) int NAME(void (*callback)(void))
{
    volatile char room[ROOM];
    room[0] = 1;
    callback();
    return room[0];
}

int entry(void (*callback)(void))
{
    return NAME(callback) * 3 + (callback == 0);
}
