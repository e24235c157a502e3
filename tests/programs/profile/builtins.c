/* As V8's builtins: close together, with frame pointers but no tables and no usual first bytes. */
__asm__(".macro BUILTIN name, call\n"
        ".type \\name, @function\n"
        "\\name: mov %rdi, %rax; push %rbp; mov %rsp, %rbp; \\call; pop %rbp; ret\n"
        ".size \\name, . - \\name\n"
        ".endm\n"
        "BUILTIN entry, \"lea interpreter(%rip), %rdx; call *%rdx\"\n"
        "BUILTIN interpreter, \"call *%rax\"\n");

void entry(void (*callee)(void));

static void leaf(void)
{
    for (volatile int i = 0; i < 30000000; i++)
        continue;
}

int main(void)
{
    entry(leaf);
    return 0;
}
