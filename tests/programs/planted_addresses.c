/* Stacks on which a function's address stands where a return address could. */
#include <stdlib.h>
#include <ucontext.h>

static ucontext_t fiber;
static char stack[65536];

static void crash(void)
{
    __builtin_trap();
}

static void in_fiber(void)
{
    crash();
}

int main(int argc, char **argv);

static void crash_under_a_pointer(void)
{
    __asm__ volatile("push %0" : : "r"(main));
    __builtin_trap();
}

/* Without optimization, main starts right after this call. */
void give_up(void)
{
    abort();
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1)
        crash_under_a_pointer();
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fiber, in_fiber, 0);
    return setcontext(&fiber);
}
