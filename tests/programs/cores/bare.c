/*
 * For RISC-V 64 and PowerPC 64, with no C library. From a signal handler on RISC-V, and directly on
 * PowerPC, it writes its registers in the kernel's order, and then its stack. It needs an
 * environment large enough for that much stack to be there.
 */
#define KEPT __attribute__((noinline, used))
#define STACK_SHOWN 4096

static unsigned long registers[48];

#ifdef __riscv

#define SP 2
#define WRITE 64
#define EXIT 93
#define KILL 129
#define SIGACTION 134
#define GETPID 172
#define SIGUSR1 10

static inline __attribute__((always_inline)) long call(long number, long a, long b, long c, long d)
{
    register long a7 __asm__("a7") = number, a0 __asm__("a0") = a, a1 __asm__("a1") = b,
                     a2 __asm__("a2") = c, a3 __asm__("a3") = d;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a7), "r"(a1), "r"(a2), "r"(a3) : "memory");
    return a0;
}

#define SAVE                                                        \
    ".irp n,1,2,3,4,5,6,7,8,9,18,19\n sd x\\n, 8*\\n(%0)\n .endr\n" \
    "auipc t0, 0\n sd t0, 0(%0)"
#define BASE "r"
#define SPOILT "t0"

#else

#define SP 1
#define WRITE 4
#define EXIT 1

static inline __attribute__((always_inline)) long call(long number, long a, long b, long c, long d)
{
    register long r0 __asm__("r0") = number, r3 __asm__("r3") = a, r4 __asm__("r4") = b,
                     r5 __asm__("r5") = c, r6 __asm__("r6") = d;
    __asm__ volatile("sc" : "+r"(r0), "+r"(r3), "+r"(r4), "+r"(r5), "+r"(r6) : : "memory", "cr0");
    return r3;
}

#define SAVE                                                  \
    ".irp n,1,2,29,30,31\n std \\n, 8*\\n(%0)\n .endr\n"      \
    "mflr 0\n std 0, 8*36(%0)\n bl 1f\n1: mflr 12\n mtlr 0\n" \
    "addi 12, 12, 8\n std 12, 8*32(%0)"
#define BASE "b"
#define SPOILT "r0", "r12"

#endif

KEPT void dump(void)
{
    __asm__ volatile(SAVE : : BASE(registers) : SPOILT, "memory");
    call(WRITE, 1, (long)registers, sizeof registers, 0);
    call(WRITE, 1, (long)registers[SP], STACK_SHOWN, 0);
    call(EXIT, 0, 0, 0, 0);
}

KEPT void inner(int signal)
{
    registers[46] = (unsigned long)__builtin_return_address(0);
    dump();
    registers[47] = (unsigned long)signal;
}

KEPT void interrupted(void)
{
#ifdef __riscv
    long action[3] = {(long)inner};
    call(SIGACTION, SIGUSR1, (long)action, 0, 8);
    call(KILL, call(GETPID, 0, 0, 0, 0), SIGUSR1, 0, 0);
#else
    inner(0);
#endif
    registers[47]++;
}

KEPT void outer(int size)
{
    volatile char *room = __builtin_alloca(size);
    room[0] = 0;
    interrupted();
    room[1] = 0;
}

KEPT void _start(void)
{
    outer((int)registers[47] + 100);
    call(EXIT, 1, 0, 0, 0);
}
