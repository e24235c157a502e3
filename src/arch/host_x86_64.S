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

/* Pops up to the address in the register, unless it is 0. */
.macro pop_shadow_stack target
        test    \target, \target
        jz      2f
1:      rdsspq  %rcx
        cmp     \target, %rcx
        jae     2f
        mov     $1, %ecx
        incsspq %rcx
        jmp     1b
2:
.endm

/* The slots lie below the new stack pointer, where a signal would overwrite them: so it is last. */
        .globl  host_resume
        .hidden host_resume
        .type   host_resume, @function
        .p2align 4
host_resume:
        .cfi_startproc
        _CET_ENDBR
        pop_shadow_stack %rdx
        mov     %rsi, %r11
        /* From here on a walk sees the frame that is being resumed as our caller. */
        .cfi_escape 0x0f, 3, 0x75, 8 * 7, 0x06  /* the CFA is at SLOT(7) */
        .cfi_escape 0x10, 3, 2, 0x75, 8 * 3
        .cfi_escape 0x10, 6, 2, 0x75, 8 * 6
        .cfi_register %rip, %r11
        .irp number, 12, 13, 14, 15
        .cfi_undefined \number
        .endr
        mov     SLOT(0), %rax
        mov     SLOT(1), %rdx
        mov     SLOT(2), %rcx
        mov     SLOT(3), %rbx
        mov     SLOT(4), %rsi
        mov     SLOT(6), %rbp
        .irp number, 8, 9, 10, 12, 13, 14, 15
        mov     SLOT(\number), %r\number
        .endr
        .irp number, 3, 6, 12, 13, 14, 15
        .cfi_same_value \number
        .endr
        push    SLOT(7)
        mov     SLOT(5), %rdi
        .cfi_escape 0x0f, 3, 0x77, 0, 0x06      /* the CFA is on top of the stack */
        pop     %rsp
        .cfi_def_cfa %rsp, 0
        notrack jmp *%r11
        .cfi_endproc
        .size   host_resume, . - host_resume

        .globl  host_sigreturn
        .hidden host_sigreturn
        .type   host_sigreturn, @function
host_sigreturn:
        .cfi_startproc
        _CET_ENDBR
        pop_shadow_stack %rsi
        mov     %rdi, %rsp
        .cfi_endproc
        mov     $15, %eax       /* rt_sigreturn; a walk knows these two by their bytes */
        syscall
        .size   host_sigreturn, . - host_sigreturn

        .globl  host_shadow_sp
        .hidden host_shadow_sp
        .type   host_shadow_sp, @function
host_shadow_sp:
        .cfi_startproc
        _CET_ENDBR
        xor     %eax, %eax
        rdsspq  %rax            /* does nothing without a shadow stack */
        test    %rax, %rax
        jz      1f
        add     $8, %rax
1:      ret
        .cfi_endproc
        .size   host_shadow_sp, . - host_shadow_sp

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

        .globl  host_vector_granules
        .hidden host_vector_granules
        .type   host_vector_granules, @function
host_vector_granules:
        .cfi_startproc
        _CET_ENDBR
        xor     %eax, %eax
        ret
        .cfi_endproc
        .size   host_vector_granules, . - host_vector_granules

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
