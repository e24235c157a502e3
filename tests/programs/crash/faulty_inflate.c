/* Displaces ISA-L's inflater with one that faults the first time. */
#include <dlfcn.h>
#include <stdbool.h>

static int (*real_inflate)(void *state);
static volatile bool has_faulted;

__attribute__((constructor)) static void find_real_inflate(void)
{
    real_inflate = dlsym(RTLD_NEXT, "isal_inflate");
}

int isal_inflate(void *state)
{
    if (!has_faulted) {
        has_faulted = true;
        *(volatile int *)sizeof(int) = 0;
    }
    return real_inflate(state);
}
