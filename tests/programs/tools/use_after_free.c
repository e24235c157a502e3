/* AddressSanitizer reports three stacks for this, with inlined calls in them. */
#include <stdlib.h>

static inline __attribute__((always_inline)) int first_of(const volatile int *numbers)
{
    return numbers[0]; /* NOLINT(clang-analyzer-unix.Malloc) */
}

__attribute__((noinline)) static int *make_and_free(void)
{
    int *volatile numbers = malloc(sizeof *numbers);
    free(numbers);
    return numbers; /* NOLINT(clang-analyzer-unix.Malloc) */
}

int table[4];

int main(int argc, char **argv)
{
    (void)argv;
    return first_of(argc > 1 ? &table[argc + 2] : make_and_free()) + 1;
}
