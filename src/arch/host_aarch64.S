/* See host.h. */
#define SLOT(number) [x0, 8 * number]
#define BTI_C hint 34
#define XPACLRI hint 7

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
