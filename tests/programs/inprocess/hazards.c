/* hazards [ARGUMENT] SCENARIO: unwinds where a careless unwinder would crash, hang or do harm. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "check.h"

static char **arguments;
static int (*trace)(void **pcs, int capacity) = clew_backtrace;
static void *pcs[MOST_PCS];
static void *expected;

/* The link wraps these for a static library; a shared one is seen to need none of them. */
static volatile bool may_allocate = true;
void *__real_malloc(size_t size);

void *__wrap_malloc(size_t size)
{
    CHECK(may_allocate);
    return __real_malloc(size);
}

#define ALTERNATE_SIZE ((size_t)64 << 10)
#define PAINT 0x5a

static char *alternate;
static char *handler_frame;

/* Its rule takes the most stack to follow: there is an expression in it. */
static NOINLINE void call_from_realigned_frame(void (*function)(void), size_t size)
{
    _Alignas(64) volatile char aligned[64];
    volatile char variable[size];
    aligned[0] = variable[0] = 1;
    expected = __builtin_return_address(0);
    function();
    aligned[1] = variable[0];
}

static void trace_in_handler(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    handler_frame = __builtin_frame_address(0);
    may_allocate = false;
    errno = EDOM;
    CHECK(holds_pc(pcs, trace(pcs, MOST_PCS), expected));
    CHECK(holds_pc(pcs, clew_backtrace_context(context, pcs, MOST_PCS, NULL), expected));
    static clew_cursor cursor;
    clew_procedure procedure;
    clew_cursor_init(&cursor);
    do {
        clew_cursor_procedure(&cursor, &procedure);
        clew_cursor_cfa(&cursor);
    } while (!clew_cursor_step(&cursor));
    CHECK(errno == EDOM);
    may_allocate = true;
}

static void send_signal(void)
{
#ifndef __GLIBC__
    /* musl has no tables to say where it saved the frame pointer that our caller is found by. */
    expected = __builtin_return_address(0);
#endif
    CHECK(raise(SIGUSR1) == 0);
}

static void *signal_self(void *unused)
{
    alternate = memset(map_guarded(ALTERNATE_SIZE), PAINT, ALTERNATE_SIZE);
    CHECK(sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = ALTERNATE_SIZE}, NULL) == 0);
    call_from_realigned_frame(send_signal, 1 + !unused);
    return unused;
}

static void first_call_in_a_handler(void)
{
    on_signal(SIGUSR1, trace_in_handler, SA_ONSTACK);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, signal_self, NULL) == 0);
    pthread_join(thread, NULL);
    const char *lowest = alternate;
    while (*lowest == PAINT)
        lowest++;
    fprintf(stderr, "%td bytes of stack\n", handler_frame - lowest);
    CHECK(handler_frame - lowest <= CLEW_UNWIND_STACK_BYTES);
}

static void first_call_after_dlopen_of_clew(void)
{
    trace = (int (*)(void **, int))dlsym(dlopen(arguments[1], RTLD_LAZY), "clew_backtrace");
    CHECK(trace && trace != clew_backtrace);
    first_call_in_a_handler();
}

static void *real_pcs[16];
static int real_count;

static uintptr_t plausible_word(uint64_t *seed, const uintptr_t *stack, size_t words)
{
    uintptr_t near = (uintptr_t)stack - 64 + next_random(seed) % (sizeof *stack * words + 128);
    switch (next_random(seed) % 8) {
    case 0:
        return next_random(seed) << next_random(seed) % 40;
    case 1:
        return near;
    case 2:
        return near & ~(uintptr_t)15;
    case 3:
        return (uintptr_t)real_pcs[next_random(seed) % real_count] + next_random(seed) % 64;
    default:
        return (uintptr_t)real_pcs[next_random(seed) % real_count];
    }
}

static void walk_garbage(uintptr_t *stack, size_t words)
{
    uint64_t seed = 1;
    unsigned ends = 0;
    for (int round = 0; round < 1500; round++) {
        for (size_t i = 0; round % 10 == 0 && i < words; i++)
            stack[i] = plausible_word(&seed, stack, words);
        static ucontext_t context;
        CONTEXT_PC(&context) = (long)plausible_word(&seed, stack, words);
        CONTEXT_FP(&context) = (long)plausible_word(&seed, stack, words);
        CONTEXT_SP(&context) = (long)(stack + next_random(&seed) % (words + 2));
        clew_end end;
        int count = clew_backtrace_context(&context, pcs, MOST_PCS, &end);

        static void *stepped[MOST_PCS];
        int stepped_count;
        clew_cursor cursor;
        clew_cursor_init_context(&cursor, &context, CLEW_CONTEXT_OF_SIGNAL);
        clew_end stepped_end = walk_cursor(&cursor, stepped, &stepped_count);
        CHECK(count == stepped_count && same_pcs(pcs, stepped, count));
        CHECK(end == stepped_end || count == MOST_PCS);
        ends |= 1U << end;
    }
    CHECK(ends >> CLEW_END_UNREADABLE_MEMORY & ends >> CLEW_END_NO_UNWIND_INFO & 1);
}

static void gather_real_pcs(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
    real_count = clew_backtrace(real_pcs, COUNT_OF(real_pcs));
}

static void stacks_of_garbage(void)
{
    on_signal(SIGUSR1, gather_real_pcs, 0);
    call_from_realigned_frame(send_signal, (size_t)real_count + 1);
    walk_garbage((uintptr_t *)map_guarded(PAGE), PAGE / sizeof(uintptr_t));
    uintptr_t own[512];
    walk_garbage(own, COUNT_OF(own));
}

/* The caller's frame is found by its frame pointer, which this saves and then spoils. */
static NOINLINE clew_end trace_with_saved_fp(uintptr_t value)
{
    volatile uintptr_t *saved = __builtin_frame_address(0);
    uintptr_t right = *saved;
    *saved = value ? value : right;
    clew_cursor cursor;
    clew_cursor_init(&cursor);
    int count;
    clew_end end = walk_cursor(&cursor, pcs, &count);
    CHECK(clew_backtrace(pcs, MOST_PCS) == count && (count == 2) == (value != 0));
    *saved = right;
    sched_yield(); /* a call, so that it is not restored before this */
    return end;
}

static NOINLINE void frame_pointer_to_unreadable_page(void)
{
    volatile char variable[1 + !arguments];
    variable[0] = 0;
    char *page = map_guarded(PAGE);
    trace_with_saved_fp(0);
    CHECK(trace_with_saved_fp((uintptr_t)page) == CLEW_END_NULL_RETURN_ADDRESS);
    mprotect(page, PAGE, PROT_NONE);
    CHECK(trace_with_saved_fp((uintptr_t)page) == CLEW_END_UNREADABLE_MEMORY);
    munmap(page, PAGE);
    CHECK(trace_with_saved_fp((uintptr_t)page) == CLEW_END_UNREADABLE_MEMORY);
    CHECK(trace_with_saved_fp(UINTPTR_MAX - 15) == CLEW_END_UNREADABLE_MEMORY);
    trace_with_saved_fp(variable[0]);
}

static void trace_here(void)
{
    CHECK(holds_pc(pcs, trace(pcs, MOST_PCS), expected));
}

static void keeps_no_descriptor(void)
{
    int first_free = dup(0);
    close(first_free);
    call_from_realigned_frame(trace_here, 1 + !arguments);
    CHECK(dup(0) == first_free);
}

/* The kernel's structures, which musl's toolchain has no header for. */
struct filter_step {
    uint16_t code;
    uint8_t if_true, if_false;
    uint32_t operand;
};

/* Any call but the ones that the manual lists kills the process. */
static void under_seccomp(void)
{
    enum {
        LOAD_NUMBER = 0x20,
        JUMP_IF_EQUAL = 0x15,
        RETURN = 0x06,
        FILTER_MODE = 2
    };
    const uint32_t kill = 0x80000000, allow = 0x7fff0000;
    struct filter_step steps[64] = {{LOAD_NUMBER, 0, 0, 0}};
    unsigned short count = 1;
    for (char *next = arguments[1]; *next;) {
        steps[count++] = (struct filter_step){JUMP_IF_EQUAL, 0, 1, strtoul(next, &next, 10)};
        steps[count++] = (struct filter_step){RETURN, 0, 0, allow};
    }
    steps[count++] = (struct filter_step){RETURN, 0, 0, kill};
    struct {
        unsigned short count;
        struct filter_step *steps;
    } filter = {count, steps};
    uintptr_t *page = (uintptr_t *)map_guarded(PAGE);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, FILTER_MODE, &filter) == 0);
    call_from_realigned_frame(trace_here, 1 + !arguments);
    real_count = clew_backtrace(real_pcs, COUNT_OF(real_pcs));
    walk_garbage(page, PAGE / sizeof *page);
}

/* The two libraries have the same code at the same places, but frames of different sizes. */
static NOINLINE void another_library_at_the_same_address(void)
{
    void *first = NULL;
    for (int round = 0; round < 6; round++) {
        void *library = dlopen(arguments[1 + round % 2], RTLD_NOW);
        void (*call_back)(void (*)(void)) = (void (*)(void (*)(void)))dlsym(library, "call_back");
        first = first ? first : (void *)call_back;
        CHECK(call_back && first == (void *)call_back);
        expected = __builtin_return_address(0);
        for (int i = 0; i < 3; i++)
            call_back(trace_here);
        dlclose(library);
    }
}

static NOINLINE void library_opened_after_a_trace(void)
{
    expected = __builtin_return_address(0);
    trace_here();
    void *function = dlsym(dlopen(arguments[1], RTLD_NOW), "call_back");
    clew_procedure procedure;
    CHECK(clew_procedure_at((uintptr_t)function, &procedure));
    CHECK(procedure.start == (uintptr_t)function);
    ((void (*)(void (*)(void)))function)(trace_here);
    NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(first_call_in_a_handler),
        SCENARIO(first_call_after_dlopen_of_clew),
        SCENARIO(stacks_of_garbage),
        SCENARIO(frame_pointer_to_unreadable_page),
        SCENARIO(keeps_no_descriptor),
        SCENARIO(under_seccomp),
        SCENARIO(another_library_at_the_same_address),
        SCENARIO(library_opened_after_a_trace),
    };
    arguments = argv;
    return RUN_SCENARIO(argv[argc - 1], scenarios);
}
