/* Runs code that it has made, which calls back to crash or to wait. It names it as it is told. */
#include <clew/clew.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "no_malloc.h"

/* sub $24, %rsp; call *%rdi; add $24, %rsp; ret */
static const uint8_t frameless[] = {0x48, 0x83, 0xec, 0x18, 0xff, 0xd7,
                                    0x48, 0x83, 0xc4, 0x18, 0xc3};
/* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
static const uint8_t framed[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
/* It is its own caller three times, by a push and a jump. It also calls a part of itself. */
static const uint8_t interpreter[] = {
    0xb9, 3,    0,    0,    0,       /* mov $3, %ecx */
    0x55, 0x48, 0x89, 0xe5,          /* enter: push %rbp; mov %rsp, %rbp */
    0xff, 0xc9, 0x78, 12,            /* dec %ecx; js last */
    0x48, 0x8d, 0x05, 3,    0, 0, 0, /* lea back(%rip), %rax */
    0x50, 0xeb, 0xee,                /* push %rax; jmp enter */
    0xc9, 0xc3,                      /* back: leave; ret */
    0x50, 0xe8, 0,    0,    0, 0,    /* last: push %rax; call next */
    0xff, 0xd7, 0xc9, 0xc3,          /* next: call *%rdi; leave; ret */
};

static struct __attribute__((packed)) {
    uint32_t cie_size, cie_id;
    uint8_t cie[12];
    uint32_t fde_size, cie_offset;
    uint64_t start, size;
    uint8_t rules[4];
} tables = {
    16, 0, {1, 0, 1, 0x78, 16, 0x0c, 7, 8, 0x90, 1}, 24, 24, 0, sizeof frameless, {0x44, 0x0e, 32}};

static int *volatile nowhere;
static bool waits;

static __attribute__((noinline)) void callback(void)
{
    char byte;
    heap_is_broken = 1;
    if (waits && write(STDOUT_FILENO, "\n", 1) == 1)
        _exit(read(STDIN_FILENO, &byte, 1) < 0);
    *nowhere = 1;
}

static void write_perf_map(const uint8_t *code)
{
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, "%lx 2 stale inner\n", (uintptr_t)code + 4);
    fprintf(map, "nonsense\n\n%p 0x20 LazyCompile:*fib \033[2Japp.js:3\n", (const void *)code);
    fprintf(map, "%lx 20 half writt", (uintptr_t)code);
    fclose(map);
}

static clew_jit *make_frameless(uint8_t *code, uint8_t frame_size)
{
    memcpy(code, frameless, sizeof frameless);
    code[3] = code[9] = frame_size;
    tables.start = (uintptr_t)code;
    tables.rules[2] = frame_size + 8;
    clew_jit_symbol symbol = {(uintptr_t)code, sizeof frameless, "made at run time"};
    return clew_jit_register(&tables, sizeof tables, &symbol, 1, NULL);
}

static void print_stack(void)
{
    if (!clew_print_stack(STDOUT_FILENO))
        _exit(1);
}

int main(int argc, char **argv)
{
    uint8_t *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    waits = argc > 2;
    if (strcmp(argv[1], "replaced") == 0) {
        for (uint8_t frame_size = 24; frame_size < 100; frame_size += 16) {
            clew_jit *jit = make_frameless(code, frame_size);
            ((void (*)(void (*)(void)))code)(print_stack);
            clew_jit_remove(jit);
        }
        return 0;
    }
    if (strcmp(argv[1], "registered") == 0) {
        make_frameless(code, 24);
    } else if (strcmp(argv[1], "interpreter") == 0) {
        memcpy(code, interpreter, sizeof interpreter);
    } else {
        memcpy(code, framed, sizeof framed);
        write_perf_map(code);
    }
    clew_crash_install(&(clew_crash_options){.style = CLEW_REPORT_JSON}, NULL);
    ((void (*)(void (*)(void)))code)(callback);
    return 1;
}
