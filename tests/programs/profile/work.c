/* Burns CPU time in the way that its first argument names, for as many milliseconds as the second.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef LEAF
#define LEAF leaf
#endif

#define FUNCTION __attribute__((noipa))

static volatile unsigned sink;
static long milliseconds;

static inline __attribute__((always_inline)) void inlined_step(unsigned i)
{
    sink += i * i;
}

FUNCTION static void LEAF(void)
{
    for (unsigned i = 0; i < 20000; i++)
        inlined_step(i);
}

FUNCTION static void repeat(void (*work)(void))
{
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        work();
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 <
             milliseconds);
}

FUNCTION static void recurse(int depth)
{
    volatile char frame[64] = {0};
    if (depth)
        recurse(depth - 1);
    else
        repeat(LEAF);
    sink += (unsigned)frame[0];
}

FUNCTION static void read_clock(void)
{
    struct timespec now;
    for (int i = 0; i < 2000; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
}

/* Nearly all of it is prologue and epilogue, which save the register that its caller's frame needs.
 */
FUNCTION static void saves_registers(void)
{
#if defined __x86_64__ && defined __OPTIMIZE__
    __asm__ volatile("xor %%ebp, %%ebp" ::: "rbx", "rbp", "r12", "r13", "r14", "r15");
#endif
}

FUNCTION static void has_array(void)
{
    volatile char array[1 + sink % 2];
    for (int i = 0; i < 20000; i++)
        saves_registers();
    array[0] = 0;
    sink += (unsigned)array[0];
}

static void handler(int signal_number)
{
    repeat(LEAF);
    sink += (unsigned)signal_number;
}

static void *in_thread(void *name)
{
    pthread_setname_np(pthread_self(), name);
    repeat(LEAF);
    return NULL;
}

static void make_family(char *program, char *time)
{
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, "named thread");
    pthread_join(thread, NULL);
    if (fork() == 0) {
        recurse(2);
        execl(program, program, "plain", time, NULL);
    }
    wait(NULL);
}

/* The second library is most often put where the first was. */
static void use_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    repeat((void (*)(void))dlsym(library, "in_library"));
    dlclose(library);
}

static void run_from_memory(const char *program, char *time)
{
    int copy = memfd_create("copy", 0);
    sendfile(copy, open(program, O_RDONLY), NULL, 1 << 24);
    fexecve(copy, (char *[]){"copy", "plain", time, NULL}, environ);
}

/* A function with a frame pointer and no table, that calls the one whose address follows it. */
static void (*make_code(const char *name))(void)
{
#ifdef __x86_64__
    /* push %rbp; mov %rsp,%rbp; call *6(%rip); pop %rbp; ret */
    static const unsigned char code[16] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0x15,
                                           6,    0,    0,    0,    0x5d, 0xc3};
#else
    /* stp x29,x30,[sp,#-16]!; mov x29,sp; ldr x0,24; blr x0; ldp x29,x30,[sp],#16; ret */
    static const unsigned code[] = {0xa9bf7bfd, 0x910003fd, 0x58000080,
                                    0xd63f0000, 0xa8c17bfd, 0xd65f03c0};
#endif
    void (*callee)(void) = LEAF;
    char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, sizeof code);
    memcpy(page + sizeof code, &callee, sizeof callee);
    mprotect(page, 4096, PROT_READ | PROT_EXEC);
    __builtin___clear_cache(page, page + sizeof code);
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, "%lx %zx %s\n", (unsigned long)page, sizeof code, name);
    fclose(map);
    puts(path);
    return (void (*)(void))page;
}

int main(int argc, char **argv)
{
    const char *mode = argv[1];
    milliseconds = atol(argv[2]);
    if (strcmp(mode, "plain") == 0 || strcmp(mode, "deep") == 0)
        recurse(mode[0] == 'd' ? 200 : 3);
    if (strcmp(mode, "clock") == 0)
        repeat(read_clock);
    if (strcmp(mode, "epilogue") == 0)
        repeat(has_array);
    if (strcmp(mode, "family") == 0)
        make_family(argv[3], argv[2]);
    if (strcmp(mode, "memfd") == 0)
        run_from_memory(argv[0], argv[2]);
    if (strcmp(mode, "jit") == 0)
        repeat(make_code(argv[3]));
    if (strcmp(mode, "signal") == 0) {
        static char other_stack[1 << 16];
        sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
        struct sigaction action = {.sa_handler = handler, .sa_flags = argc > 3 ? SA_ONSTACK : 0};
        sigaction(SIGUSR1, &action, NULL);
        raise(SIGUSR1);
    }
    for (int i = 3; strcmp(mode, "libraries") == 0 && i < argc; i++)
        use_library(argv[i]);
    return 0;
}
