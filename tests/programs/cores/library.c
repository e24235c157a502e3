/* Another build of it has the same layout, and another name for one function. */
#ifndef INNER
#define INNER inner
#endif

__attribute__((noinline)) static void INNER(void (*function)(void))
{
    function();
}

void call_back(void (*function)(void))
{
    INNER(function);
}
