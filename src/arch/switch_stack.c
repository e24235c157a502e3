/* musl has no swapcontext, and glibc's costs system calls and a kilobyte of the old stack. */
#include "arch/switch_stack.h"

#if defined(__x86_64__)
#define BODY                       \
    "push %rbp\n"                  \
    ".cfi_def_cfa_offset 16\n"     \
    ".cfi_offset %rbp, -16\n"      \
    "mov %rsp, %rbp\n"             \
    ".cfi_def_cfa_register %rbp\n" \
    "mov %rdx, %rsp\n"             \
    "call *%rsi\n"                 \
    "leave\n"                      \
    ".cfi_def_cfa %rsp, 8\n"       \
    ".cfi_restore %rbp\n"          \
    "ret\n"
#elif defined(__aarch64__)
#define BODY                      \
    "stp x29, x30, [sp, -16]!\n"  \
    ".cfi_def_cfa_offset 16\n"    \
    ".cfi_offset x29, -16\n"      \
    ".cfi_offset x30, -8\n"       \
    "mov x29, sp\n"               \
    ".cfi_def_cfa_register x29\n" \
    "mov sp, x2\n"                \
    "blr x1\n"                    \
    "mov sp, x29\n"               \
    "ldp x29, x30, [sp], 16\n"    \
    ".cfi_def_cfa sp, 0\n"        \
    ".cfi_restore x29\n"          \
    ".cfi_restore x30\n"          \
    "ret\n"
#endif

__asm__(".pushsection .text\n"
        ".globl host_call_on_stack\n"
        ".hidden host_call_on_stack\n"
        ".type host_call_on_stack, %function\n"
        ".p2align 4\n"
        "host_call_on_stack:\n"
        ".cfi_startproc\n" BODY ".cfi_endproc\n"
        ".size host_call_on_stack, . - host_call_on_stack\n"
        ".popsection\n");
