/* holder HEAP_MB FILLED_MB: prints where things are, and crashes in a library on any input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

void call_back(void (*function)(void));

static const char constant[] = "constant";
char changed[] = "original";
const char *const relocated = constant;
static volatile int *nowhere;

static void fault(void)
{
    *nowhere = 1; /* the fault */
}

static void on_heap(void)
{
    call_back(fault);
}

int main(int argc, char **argv)
{
    size_t size = (argc > 2 ? strtoul(argv[1], NULL, 10) : 1) << 20;
    size_t filled = (argc > 2 ? strtoul(argv[2], NULL, 10) : 0) << 20;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    char *heap = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    memset(heap, 'h', filled + 8);
    strcpy(changed, "replaced");
    printf("%p %p %p %p\n", (void *)constant, (void *)changed, (void *)&relocated, (void *)heap);
    fflush(stdout);
    char way = (char)getchar();
    if (way == 'h') {
        ucontext_t context;
        getcontext(&context);
        context.uc_stack = (stack_t){.ss_sp = heap, .ss_size = size / 2};
        makecontext(&context, on_heap, 0);
        setcontext(&context);
    }
    call_back(fault);
    return 0;
}
