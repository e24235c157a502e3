/* For LLVM's JIT, which describes its code through GDB's interface. */
#include <unistd.h>

static int *volatile nowhere;

static inline int load(void)
{
    return *nowhere; /* the fault */
}

__attribute__((noinline)) int compiled_late(int waits)
{
    char byte;
    if (waits && write(STDOUT_FILENO, "\n", 1) == 1)
        return read(STDIN_FILENO, &byte, 1) < 0;
    return load();
}

int main(int argc, char **argv)
{
    return compiled_late(argc > 1) + (argv == 0);
}
