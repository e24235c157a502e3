/* One of each kind of instruction that a breakpoint can stand on. */
#define KIND(name) .globl kind_##name; .type kind_##name, @function; kind_##name:

    .text
    .globl store
    .type store, @function
store:
    movl $1, (%rdi)
    ret

    .globl read_by_hand
    .type read_by_hand, @function
read_by_hand:
    xor %eax, %eax /* read */
    mov $1, %edx
    .globl reading_call
    .type reading_call, @function
reading_call:
    syscall
    ret

    .globl each_kind
    .type each_kind, @function
each_kind:
    KIND(push) push %rbx
    mov %rdi, %rbx
    KIND(load) mov forty(%rip), %rdi
    KIND(call) call hit
    KIND(compare) cmpq $40, forty(%rip)
    KIND(not_taken) jne wrong
    KIND(taken) je 1f
    ud2
1:  KIND(jump) jmp 2f
    ud2
2:  lea 3f(%rip), %rax
    KIND(indirect_jump) jmp *%rax
    ud2
3:  mov $39, %eax /* getpid */
    KIND(system_call) syscall
    lea -64(%rsp), %rdi
    mov $5, %ecx
    KIND(repeat) rep stosb
    KIND(counted_jump) jrcxz 4f
    ud2
4:  mov $2, %edi
    KIND(indirect_call) call *%rbx
    pop %rbx
    KIND(return) ret
wrong:
    ud2

    .data
forty:
    .quad 40

    .section .note.GNU-stack, "", @progbits
