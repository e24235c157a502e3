/* Faults under a frame whose size depends on the length of SVE's vectors, which is argv[1]. */
#include <stdlib.h>
#include <sys/prctl.h>

static volatile int *nowhere;

static __attribute__((noinline)) void fault(const void *vector)
{
    *nowhere = vector != NULL;
}

/* With no frame pointer, its tables say: sp + 16 + 8 * VG. */
void hold(void (*callback)(const void *));
__asm__(".globl hold; .type hold, %function; hold: .cfi_startproc\n"
        "str x30, [sp, #-16]!; .cfi_def_cfa_offset 16; .cfi_offset x30, -16\n"
        "addvl sp, sp, #-1\n"
        ".cfi_escape 0x0f, 0x0c, 0x8f, 0, 0x11, 0x10, 0x22, 0x11, 8, 0x92, 46, 0, 0x1e, 0x22\n"
        "mov x1, x0; mov x0, sp; blr x1; brk #0\n"
        ".cfi_endproc; .size hold, . - hold");

int main(int argc, char **argv)
{
    prctl(PR_SVE_SET_VL, atoi(argv[argc - 1]), 0, 0, 0);
    hold(fault);
    return 0;
}
