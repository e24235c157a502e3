/* NAME is given when it is built. */
#ifndef NAME
#define NAME plugin
#endif

static __attribute__((noinline)) int NAME(void (*callback)(void))
{
    callback();
    return 1;
}

int entry(void (*callback)(void))
{
    return NAME(callback) * 3 + (callback == 0);
}
