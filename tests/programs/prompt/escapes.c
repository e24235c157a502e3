/* Leaves a fault by a jump; or loads each library in turn, and calls its `count`. */
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>

static sigjmp_buf recovery;
static volatile int *volatile nowhere;

static void jump_back(int number)
{
    siglongjmp(recovery, number);
}

int main(int argc, char **argv)
{
    /* The handler's stack lies above the frame that it jumps to. */
    char stack[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = jump_back, .sa_flags = SA_ONSTACK}, NULL);
    if (argc == 1 && !sigsetjmp(recovery, 1)) /* lands */
        *nowhere = 1;                         /* faults */
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW);
        ((void (*)(void))dlsym(library, "count"))();
        dlclose(library);
    }
    return 0;
}
