/* Prints its own stack by name, after checking clew_backtrace against glibc's. */
#include <clew/clew.h>
#include <execinfo.h>
#include <stdio.h>
#include <string.h>

/* Names that the library uses inside must not collide with a program's own. */
int arena_alloc;
int frame_step;

static void print_names(void **pcs, int count)
{
#ifdef UNWINDS_ONLY
    for (int i = 0; i < count; i++)
        printf("%p\n", (char *)pcs[i] - 1);
#else
    uint64_t addresses[64];
    for (int i = 0; i < count; i++)
        addresses[i] = (uintptr_t)pcs[i];
    clew_space *self = clew_space_self(NULL, NULL);
    clew_locations *found =
        clew_space_symbolize(self, addresses, (size_t)count, CLEW_RETURN_ADDRESSES, NULL);
    clew_space_free(self);
    for (int i = 0; i < count; i++) {
        for (uint32_t j = 0; j < found->items[i].frame_count; j++)
            printf("%s:%u\n", found->items[i].frames[j].function, found->items[i].frames[j].line);
    }
    clew_locations_free(found);
#endif
}

__attribute__((noinline)) static int inner(void)
{
    void *ours[64];
    void *theirs[64];
    int count = 0;
    for (int round = 0; round < 2; round++) { /* cold, then from the cache */
        count = clew_backtrace(ours, 64);     /* here */
        int expected = backtrace(theirs, 64);
        if (count < 5 || expected < count ||
            memcmp(ours + 1, theirs + expected - count + 1, (size_t)(count - 1) * sizeof *ours) !=
                0)
            return 1;
    }
    print_names(ours, count);
    return 0;
}

static inline __attribute__((always_inline)) int middle(void)
{
    return inner() * 3;
}

int main(void)
{
    return middle() ? 1 : 0;
}
