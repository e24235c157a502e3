/* On AArch64, samples itself in a leaf, and writes 33 registers and the top of its stack. */
#define _GNU_SOURCE
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

static char *stack_top;
static volatile int sink;

static void take_sample(int signal_number, siginfo_t *info, void *context)
{
    (void)signal_number, (void)info;
    /* After the address of the fault come x0 to x30, sp and pc. */
    char **registers = (char **)&((ucontext_t *)context)->uc_mcontext + 1;
    char *sp = registers[31];
    _exit(write(1, registers, 33 * sizeof(long)) < 0 ||
          write(1, sp, (size_t)(stack_top - sp) & ~7UL) < 0);
}

__attribute__((noipa)) static void leaf(void)
{
    __asm__ volatile("brk #0");
}

__attribute__((noipa)) static void middle(void)
{
    leaf();
    sink++;
}

int main(int argc, char **argv)
{
    stack_top = (char *)argv;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO}, 0);
    middle();
    return argc;
}
