/* cursors SCENARIO: what a cursor says of a frame, beside what the compiler and the kernel say. */
#include <ucontext.h>

#include "check.h"

/* A register that calls preserve, and the one that holds a result. */
#if defined(__x86_64__)
#define PRESERVED "r13"
#define PRESERVED_NUMBER 13
#define SCRATCH_NUMBER 2
#define CONTEXT_SCRATCH(context) ((ucontext_t *)(context))->uc_mcontext.gregs[REG_RCX]
#define SPOIL_PRESERVED() __asm__ volatile("xor %%r13d, %%r13d" ::: "r13")
#else
#define PRESERVED "x21"
#define PRESERVED_NUMBER 21
#define SCRATCH_NUMBER 9
#define CONTEXT_SCRATCH(context) ((ucontext_t *)(context))->uc_mcontext.regs[9]
#define SPOIL_PRESERVED() __asm__ volatile("mov x21, 0" ::: "x21")
#endif
#define RESULT_NUMBER 0

static NOINLINE long call_with_preserved(long (*volatile function)(void), long *result)
{
    register long kept __asm__(PRESERVED) = 1234;
    __asm__ volatile("" : "+r"(kept));
    *result = function();
    __asm__ volatile("" : "+r"(kept));
    return kept;
}

static NOINLINE long look_at_caller(void)
{
    SPOIL_PRESERVED();
    clew_cursor cursor;
    clew_cursor_init(&cursor);
    CHECK(clew_cursor_found_by(&cursor) == CLEW_FOUND_BY_REGISTERS);
    CHECK(clew_cursor_cfa(&cursor) == (uintptr_t)__builtin_dwarf_cfa());
    clew_procedure procedure;
    CHECK(clew_cursor_procedure(&cursor, &procedure) && !procedure.personality && !procedure.lsda);
    CHECK(procedure.start == (uintptr_t)look_at_caller && procedure.end > clew_cursor_pc(&cursor));
    CHECK(*(const uint32_t *)procedure.fde + sizeof(uint32_t) == procedure.fde_size);

    clew_cursor caller = cursor;
    CHECK(clew_cursor_step(&caller) == CLEW_END_NONE && !clew_cursor_pc_is_exact(&caller));
    CHECK(clew_cursor_sp(&caller) == clew_cursor_cfa(&cursor));
    uint64_t value;
    CHECK(clew_cursor_get_register(&caller, CLEW_REGISTER_PC, &value));
    CHECK(value == (uintptr_t)__builtin_return_address(0));
    CHECK(*(uint32_t *)clew_cursor_register_address(&caller, CLEW_REGISTER_PC) == (uint32_t)value);
    CHECK(clew_cursor_get_register(&caller, PRESERVED_NUMBER, &value) && value == 1234);
    CHECK(!clew_cursor_get_register(&caller, SCRATCH_NUMBER, &value));
    CHECK(!clew_cursor_get_register(&caller, 1000, &value));
    CHECK(!clew_cursor_set_register(&caller, 1000, 0));
    *(volatile long *)clew_cursor_register_address(&caller, PRESERVED_NUMBER) = 5678;
    return getpid() > 0; /* a call, so that the register is restored after this */
}

static void registers(void)
{
    long result;
    CHECK(call_with_preserved(look_at_caller, &result) == 5678);
}

static NOINLINE void resume_two_frames_up(void)
{
    clew_cursor cursor;
    clew_cursor_init(&cursor);
    CHECK(!clew_cursor_step(&cursor));
    CHECK(!clew_cursor_step(&cursor));
    CHECK(clew_cursor_set_register(&cursor, RESULT_NUMBER, 42));
    clew_cursor_resume(&cursor);
}

static NOINLINE long never_returns(void)
{
    SPOIL_PRESERVED();
    resume_two_frames_up();
    NO_TAIL_CALL();
    return 0;
}

static void resume(void)
{
    long result;
    CHECK(call_with_preserved(never_returns, &result) == 1234 && result == 42);
}

static void change_interrupted_frame(int number, siginfo_t *info, void *context)
{
    (void)info;
    clew_cursor cursor;
    clew_cursor_init(&cursor);
    CHECK(!clew_cursor_is_signal_frame(&cursor) && !clew_cursor_step(&cursor));
    CHECK(clew_cursor_is_signal_frame(&cursor) && !clew_cursor_step(&cursor));
    CHECK(clew_cursor_pc_is_exact(&cursor) &&
          clew_cursor_found_by(&cursor) == CLEW_FOUND_BY_SIGNAL);
    CHECK(clew_cursor_register_address(&cursor, SCRATCH_NUMBER) ==
          (uintptr_t)&CONTEXT_SCRATCH(context));
    if (number == SIGSEGV && info->si_addr)
        clew_cursor_init_context(&cursor, context, CLEW_CONTEXT_OF_SIGNAL);
    static const long readable = 77;
    CHECK(clew_cursor_set_register(&cursor, SCRATCH_NUMBER, (uintptr_t)&readable));
    clew_cursor_resume(&cursor);
    CHECK(!"returned");
}

static NOINLINE long load_through_scratch(long address)
{
#if defined(__x86_64__)
    __asm__ volatile("mov (%0), %0" : "+c"(address));
    return address;
#else
    register long scratch __asm__("x9") = address;
    __asm__ volatile("ldr %0, [%0]" : "+r"(scratch));
    return scratch;
#endif
}

/* The second fault would kill us if the first had left its signal blocked. */
static void resume_interrupted_frame(void)
{
    on_signal(SIGSEGV, change_interrupted_frame, 0);
    CHECK(load_through_scratch(0) == 77);
    CHECK(load_through_scratch(8) == 77);
}

#ifdef __GLIBC__
static NOINLINE void from_getcontext(void)
{
    ucontext_t context;
    getcontext(&context);
    clew_cursor cursor;
    clew_cursor_init_context(&cursor, &context, CLEW_CONTEXT_OF_CALL);
    CHECK(!clew_cursor_pc_is_exact(&cursor) && !clew_cursor_step(&cursor));
    CHECK(clew_cursor_pc(&cursor) == (uintptr_t)__builtin_return_address(0));
}
#endif

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(registers),
        SCENARIO(resume),
        SCENARIO(resume_interrupted_frame),
#ifdef __GLIBC__
        SCENARIO(from_getcontext),
#endif
    };
    return RUN_SCENARIO(argv[argc - 1], scenarios);
}
