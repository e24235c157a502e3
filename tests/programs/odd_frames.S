/* x86-64 functions that each call the next, and describe their frame in an unusual way. */
#define BEGIN(name) .globl name; .type name, @function; name:
#define END(name) .size name, . - name

        .text
BEGIN(nested_states)
        .cfi_startproc
        push    %rbx
        .cfi_adjust_cfa_offset 8
        .cfi_offset %rbx, -16
        jmp     1f
        .cfi_remember_state
        .cfi_def_cfa %rdi, 400
        nop
        .cfi_remember_state
        .cfi_undefined %rip
        nop
        .cfi_restore_state
        nop
        .cfi_restore_state
1:      .cfi_remember_state
        call    cfa_in_register
        pop     %rbx
        .cfi_def_cfa_offset 8
        ret
        .cfi_restore_state
        .cfi_endproc
END(nested_states)

BEGIN(cfa_in_register)
        .cfi_startproc
        push    %r12
        .cfi_adjust_cfa_offset 8
        .cfi_offset %r12, -16
        mov     %rsp, %r12
        .cfi_def_cfa_register %r12
        sub     $4096, %rsp
        call    register_in_register
        .cfi_endproc
END(cfa_in_register)

/* Keeps r12 in r13, and its return address in r14. */
BEGIN(register_in_register)
        .cfi_startproc
        mov     %r12, %r13
        .cfi_register %r12, %r13
        xor     %r12d, %r12d
        pop     %r14
        .cfi_adjust_cfa_offset -8
        .cfi_register %rip, %r14
        call    by_expressions
        .cfi_endproc
END(register_in_register)

BEGIN(by_expressions)
        .cfi_startproc
        push    %r13
        not     %r13
        push    %r13
        push    %r14
        xor     %r14d, %r14d
        /* CFA = rsp + (3 * 4 - -4) * 2, with a loop that counts 2 down to 0 on the way */
        .cfi_escape 0x0f, 22, 0x77, 0, 0x33, 0x34, 0x1e, 0x09, 0xfc, 0x1c, 0x31, 0x24, 0x32, \
                    0x31, 0x1c, 0x12, 0x28, 0xfa, 0xff, 0x13, 0x16, 0x22, 0x96, 0x96
        /* r13 = ~*(CFA - 24); r14 is at rsp */
        .cfi_escape 0x16, 13, 4, 0x48, 0x1c, 0x06, 0x20
        .cfi_escape 0x10, 14, 2, 0x77, 0
        call    signed_factors
        .cfi_endproc
END(by_expressions)

BEGIN(signed_factors)
        .cfi_startproc
        push    %r14
        xor     %r14d, %r14d
        .cfi_escape 0x12, 7, 0x7f       /* def_cfa_sf rsp, 8 */
        .cfi_escape 0x13, 0x7e          /* def_cfa_offset_sf 16 */
        .cfi_escape 0x11, 14, 2         /* offset_extended_sf r14, -16 */
        .cfi_escape 0x05, 13, 9, 0x06, 13 /* offset_extended r13, undone by restore_extended */
        .cfi_escape 0x2e, 16            /* GNU_args_size */
        .cfi_escape 0x14, 7, 0          /* val_offset rsp, 0 */
        .cfi_same_value %rbx
        .fill   70000, 1, 0x90          /* advance_loc4 */
        .cfi_def_cfa_offset 16
        call    innermost
        .cfi_endproc
END(signed_factors)

/* These have no CFI. */
BEGIN(bare_with_frame)
        push    %rbp
        mov     %rsp, %rbp
        sub     $32, %rsp
        call    innermost
END(bare_with_frame)

BEGIN(bare_leaf)
        xor     %eax, %eax
        movl    $1, (%rax)
END(bare_leaf)

BEGIN(bare_without_frame)
        push    $1
        xor     %ebp, %ebp
        call    innermost
END(bare_without_frame)

/* Says that its caller is itself, in the same place. */
BEGIN(own_caller)
        .cfi_startproc
        lea     1f(%rip), %rbx
        push    %rbx
        .cfi_def_cfa_offset 0
        .cfi_register %rip, %rbx
        call    innermost
1:      nop
        .cfi_endproc
END(own_caller)

BEGIN(endless_expression)
        .cfi_startproc
        push    %rbx
        .cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff
        call    innermost
        .cfi_endproc
END(endless_expression)

        .section .note.GNU-stack, "", @progbits
