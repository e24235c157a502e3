/* See host.h. */
#include <cet.h>

#define SLOT(number) 8 * number(%rdi)

        .text
        .globl  host_capture_registers
        .hidden host_capture_registers
        .type   host_capture_registers, @function
        .p2align 4
host_capture_registers:
        .cfi_startproc
        _CET_ENDBR
        lea     8(%rsp), %rax
        mov     %rbx, SLOT(3)
        mov     %rbp, SLOT(6)
        mov     %rax, SLOT(7)
        mov     %r12, SLOT(12)
        mov     %r13, SLOT(13)
        mov     %r14, SLOT(14)
        mov     %r15, SLOT(15)
        mov     (%rsp), %rax
        ret
        .cfi_endproc
        .size   host_capture_registers, . - host_capture_registers

        .globl  host_address_mask
        .hidden host_address_mask
        .type   host_address_mask, @function
host_address_mask:
        .cfi_startproc
        _CET_ENDBR
        mov     $-1, %rax
        ret
        .cfi_endproc
        .size   host_address_mask, . - host_address_mask

        .section .rodata
        .globl  host_exec_code
        .hidden host_exec_code
host_exec_code:
        mov     %r10, %rdi
        mov     $59, %eax       /* execve */
        syscall
        mov     $126, %edi
        mov     $231, %eax      /* exit_group */
        syscall
        .org    host_exec_code + 32

        .section .note.GNU-stack, "", @progbits
