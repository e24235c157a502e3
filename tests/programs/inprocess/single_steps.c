/*
 * Single-steps itself with x86's trap flag. At each instruction the trace from the handler must
 * equal a shadow stack, which is made by watching the calls. Prints what it stepped through.
 */
#include <dlfcn.h>
#include <time.h>
#include <ucontext.h>

#include "check.h"

#define TRAP_FLAG "0x100"

/* A function, so that tables can describe what it pushes. */
__asm__(".text; start_stepping: .cfi_startproc; pushf; .cfi_adjust_cfa_offset 8; orl $" TRAP_FLAG
        ", (%rsp); popf; .cfi_adjust_cfa_offset -8; nop; ret; .cfi_endproc");
void start_stepping(void);

static struct shadow {
    uintptr_t place;
    void *pc;
} shadow[256];
static int depth;
static uintptr_t last_pc, last_sp;
static void *stepped[20000];
static size_t step_count;
static volatile bool is_over;

/* Frames that were there before the stepping began, or came with a signal. */
static void adopt(void *const *pcs, int count, uintptr_t place)
{
    while (count--)
        shadow[depth++] = (struct shadow){place, pcs[count]};
}

static void follow_step(uintptr_t pc, uintptr_t sp)
{
    while (depth && sp > shadow[depth - 1].place)
        depth--;
    uintptr_t top = *(const uintptr_t *)sp;
    bool was_call = sp == last_sp - 8 && top - last_pc - 2 < 14 && top != pc;
    if (was_call || !last_pc)
        shadow[depth++] = (struct shadow){sp, (void *)top};
    last_pc = pc;
    last_sp = sp;
}

static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    if (is_over) {
        ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~0x100;
        return;
    }
    follow_step(CONTEXT_PC(context), CONTEXT_SP(context));
    static void *pcs[MOST_PCS], *by_cursor[MOST_PCS];
    int count = clew_backtrace(pcs, MOST_PCS) - 3; /* this, the trampoline, and the instruction */
    bool is_right = count == depth && pcs[2] == (void *)last_pc;
    for (int i = 0; is_right && i < depth; i++)
        is_right = pcs[3 + i] == shadow[depth - 1 - i].pc;
    clew_cursor cursor;
    clew_cursor_init_context(&cursor, context, CLEW_CONTEXT_OF_SIGNAL);
    is_right &= walk_cursor(&cursor, by_cursor, &count) == CLEW_END_OUTERMOST &&
                count == depth + 1 && same_pcs(by_cursor, pcs + 2, count);
    Dl_info place;
    if (!is_right && dladdr((void *)last_pc, &place))
        fprintf(stderr, "at %s+%#tx\n", place.dli_fname, (char *)last_pc - (char *)place.dli_fbase);
    CHECK(is_right && step_count < COUNT_OF(stepped));
    stepped[step_count++] = (void *)last_pc;
}

static volatile int five = 5;

static NOINLINE int use(char *bytes, int size)
{
    for (int i = 0; i < size; i += 16)
        bytes[i] = (char)five;
    return memchr(bytes, 0, (size_t)size) != NULL; /* bound lazily, through the PLT */
}

static NOINLINE int realigned(int size)
{
    _Alignas(64) char aligned[64] = {0};
    char variable[size];
    return use(aligned, 64) + use(variable, size);
}

static NOINLINE int many_arguments(int a, int b, int c, int d, int e, int f, int g, int h)
{
    return realigned(a + five) + b * c + d * e + f * g + h;
}

static NOINLINE int several_returns(int way)
{
    struct timespec time;
    if (way == 0)
        return 1;
    if (clock_gettime(CLOCK_MONOTONIC_COARSE, &time) != 0)
        return 2;
    int sum = many_arguments(way, five, five, five, five, five, five, five);
    if (sum == five)
        return 3;
    return sum + several_returns(way - 1) * five;
}

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b + several_returns(0) - 1;
}

/* The kernel clears the trap flag for a handler. The trampoline is stepped through on the way out.
 */
static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number;
    mprotect(info->si_addr, PAGE, PROT_READ);
    uintptr_t return_place = (uintptr_t)context - 8;
    adopt((void *[]){(void *)CONTEXT_PC(context)}, 1, (uintptr_t)context);
    adopt((void *[]){__builtin_return_address(0)}, 1, return_place);
    last_pc = 0;
    start_stepping();
    five = several_returns(1) ? 5 : 0;
}

static NOINLINE int load(const volatile int *address)
{
    return *address;
}

int main(void)
{
    const int *unreadable = (int *)(map_guarded(PAGE) + PAGE);
    on_signal(SIGTRAP, on_step, 0);
    on_signal(SIGSEGV, on_fault, 0);
    void *outer[16];
    adopt(outer + 1, backtrace(outer, COUNT_OF(outer)) - 1, UINTPTR_MAX);

    start_stepping();
    int numbers[] = {several_returns(2), load(unreadable), 3};
    qsort(numbers, COUNT_OF(numbers), sizeof *numbers, compare);
    is_over = true;

    for (size_t i = 0; i < step_count; i++) {
        Dl_info place;
        CHECK(dladdr(stepped[i], &place));
        printf("%s %#tx\n", place.dli_fname, (char *)stepped[i] - (char *)place.dli_fbase);
    }
    return 0;
}
