/* See host.h. */
#define SLOT(number) [x0, 8 * number]
#define BTI_C hint 34
#define XPACLRI hint 7
#define CHKFEAT_X16 hint 40
#define GCSPR_EL0 s3_3_c2_c5_1
#define GCSPOPM sysl xzr, 3, c7, c7, 1

        .text
        .globl  host_capture_registers
        .hidden host_capture_registers
        .type   host_capture_registers, %function
        .p2align 4
host_capture_registers:
        .cfi_startproc
        BTI_C
        mov     x1, sp
        stp     x19, x20, SLOT(19)
        stp     x21, x22, SLOT(21)
        stp     x23, x24, SLOT(23)
        stp     x25, x26, SLOT(25)
        stp     x27, x28, SLOT(27)
        str     x29, SLOT(29)
        str     x1, SLOT(31)
        stp     d8, d9, SLOT(32)
        stp     d10, d11, SLOT(34)
        stp     d12, d13, SLOT(36)
        stp     d14, d15, SLOT(38)
        mov     x0, x30
        ret
        .cfi_endproc
        .size   host_capture_registers, . - host_capture_registers

/* Pops up to the address in the register, unless it is 0. */
.macro pop_shadow_stack target
        cbz     \target, 2f
1:      mrs     x16, GCSPR_EL0
        cmp     x16, \target
        b.hs    2f
        GCSPOPM
        b       1b
2:
.endm

/* The slots lie below the new stack pointer, where a signal would overwrite them: so it is last. */
        .globl  host_resume
        .hidden host_resume
        .type   host_resume, %function
        .p2align 4
host_resume:
        .cfi_startproc
        BTI_C
        pop_shadow_stack x2
        mov     x17, x1
        ldr     x16, SLOT(31)
        ldr     x29, SLOT(29)
        /* From here on a walk sees the frame that is being resumed as our caller. */
        .cfi_def_cfa x16, 0
        .cfi_register x30, x17
        ldp     x2, x3, SLOT(2)
        ldp     x4, x5, SLOT(4)
        ldp     x6, x7, SLOT(6)
        ldp     x8, x9, SLOT(8)
        ldp     x10, x11, SLOT(10)
        ldp     x12, x13, SLOT(12)
        ldp     x14, x15, SLOT(14)
        ldp     x19, x20, SLOT(19)
        ldp     x21, x22, SLOT(21)
        ldp     x23, x24, SLOT(23)
        ldp     x25, x26, SLOT(25)
        ldp     x27, x28, SLOT(27)
        ldr     x30, SLOT(30)
        ldp     d8, d9, SLOT(32)
        ldp     d10, d11, SLOT(34)
        ldp     d12, d13, SLOT(36)
        ldp     d14, d15, SLOT(38)
        ldp     x0, x1, SLOT(0)
        mov     sp, x16
        br      x17
        .cfi_endproc
        .size   host_resume, . - host_resume

        .globl  host_sigreturn
        .hidden host_sigreturn
        .type   host_sigreturn, %function
host_sigreturn:
        .cfi_startproc
        BTI_C
        pop_shadow_stack x1
        mov     sp, x0
        .cfi_endproc
        mov     x8, 139         /* rt_sigreturn; a walk knows these two by their bytes */
        svc     0
        .size   host_sigreturn, . - host_sigreturn

        .globl  host_shadow_sp
        .hidden host_shadow_sp
        .type   host_shadow_sp, %function
host_shadow_sp:
        .cfi_startproc
        BTI_C
        mov     x0, 0
        mov     x16, 1
        CHKFEAT_X16             /* clears the bit if there is a guarded control stack */
        cbnz    x16, 1f
        mrs     x0, GCSPR_EL0
        add     x0, x0, 8
1:      ret
        .cfi_endproc
        .size   host_shadow_sp, . - host_shadow_sp

/* Strips all ones. Bit 55 is clear, as in every user address, so the signature's bits become 0. */
        .globl  host_address_mask
        .hidden host_address_mask
        .type   host_address_mask, %function
host_address_mask:
        .cfi_startproc
        BTI_C
        mov     x1, x30
        .cfi_register x30, x1
        mov     x30, 0x007fffffffffffff
        XPACLRI
        mov     x0, x30
        mov     x30, x1
        .cfi_restore x30
        ret
        .cfi_endproc
        .size   host_address_mask, . - host_address_mask

/* Not cntd, since a corrupt stack can lead to SVE's code on a CPU that lacks it. */
        .globl  host_vector_granules
        .hidden host_vector_granules
        .type   host_vector_granules, %function
host_vector_granules:
        .cfi_startproc
        BTI_C
        mov     x0, 51          /* PR_SVE_GET_VL */
        mov     x8, 167         /* prctl */
        svc     0
        bic     x0, x0, x0, asr 63
        ubfx    x0, x0, 3, 13
        ret
        .cfi_endproc
        .size   host_vector_granules, . - host_vector_granules

        .section .rodata
        .globl  host_exec_code
        .hidden host_exec_code
        .p2align 2
host_exec_code:
        mov     x0, x3
        mov     x8, 221         /* execve */
        svc     0
        mov     x0, 126
        mov     x8, 94          /* exit_group */
        svc     0
        .org    host_exec_code + 32

/* Without this note the linker would turn BTI and PAC off for the whole library. */
        .section .note.gnu.property, "a"
        .p2align 3
        .word   4, 16, 5        /* sizes of owner and contents, NT_GNU_PROPERTY_TYPE_0 */
        .asciz  "GNU"
        .word   0xc0000000, 4, 3, 0

        .section .note.GNU-stack, "", %progbits
