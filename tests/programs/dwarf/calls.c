/* Inlined calls at several depths, in blocks and on a cold path. */
#include <stdlib.h>

#include "calls.h"

volatile int sink;

static inline __attribute__((always_inline)) int from_main_file(int value)
{
    sink = value + 1;
    return from_header(sink) + sink;
}

__attribute__((noinline, cold)) static void complain(int value)
{
    sink = -value;
}

__attribute__((noinline)) int in_blocks(int count)
{
    int total = 0;
    for (int i = 0; i < count; i++) {
        volatile int local = i;
        {
            volatile int deeper = local;
            total += from_main_file(deeper);
        }
    }
    return total;
}

__attribute__((noinline)) int with_cold_path(int value)
{
    if (value > 1000) {
        complain(from_main_file(value));
        abort();
    }
    return from_main_file(value);
}

int main(int argc, char **argv)
{
    (void)argv;
    return in_blocks(argc) + with_cold_path(argc) + helper(argc);
}
