/* A library with a cleanup in its frame. It is built as C and as C++. */
#include <stdio.h>

static void announce(const char *const *text)
{
    puts(*text);
}

#ifdef __cplusplus
extern "C"
#endif
    void
    call_back(void (*function)(void))
{
    __attribute__((cleanup(announce))) const char *text = "plugin cleaned up";
    function();
}
