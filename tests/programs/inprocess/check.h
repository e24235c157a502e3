/* What the in-process test programs share: failing, choosing a scenario, and checking a stack. */
#pragma once

#include <clew/unwind.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <execinfo.h>
#endif

#define NOINLINE __attribute__((noinline))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MOST_PCS 1200
#define PAGE ((size_t)sysconf(_SC_PAGESIZE))

/* After a call, it keeps that from becoming a jump. */
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))

__attribute__((noreturn)) static inline void check_failed(const char *file, int line,
                                                          const char *what)
{
    fprintf(stderr, "%s:%d: %s\n", file, line, what);
    _exit(1);
}

struct scenario {
    const char *name;
    void (*run)(void);
};

#define SCENARIO(function)  \
    {                       \
#function, function \
    }
#define RUN_SCENARIO(name, scenarios) run_scenario(name, scenarios, COUNT_OF(scenarios))

static inline int run_scenario(const char *name, const struct scenario *scenarios, size_t count)
{
    for (size_t i = 0; name && i < count; i++) {
        if (strcmp(name, scenarios[i].name) == 0) {
            scenarios[i].run();
            return write(STDOUT_FILENO, "ok\n", 3) != 3;
        }
    }
    return 2;
}

static inline bool holds_pc(void *const *pcs, int count, const void *pc)
{
    while (count && pcs[count - 1] != pc)
        count--;
    return count > 0;
}

static inline bool same_pcs(void *const *a, void *const *b, int count)
{
    return count <= 0 || memcmp(a, b, (size_t)count * sizeof *a) == 0;
}

static inline clew_end walk_cursor(clew_cursor *cursor, void **pcs, int *count)
{
    clew_end end = CLEW_END_NONE;
    for (*count = 0; !end && *count < MOST_PCS; end = clew_cursor_step(cursor))
        pcs[(*count)++] = (void *)clew_cursor_pc(cursor);
    return end;
}

static inline void on_signal(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action;
    memset(&action, 0, sizeof action);
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | flags;
    CHECK(sigaction(number, &action, NULL) == 0);
}

/* With a page that cannot be read on either side. */
static inline char *map_guarded(size_t size)
{
    char *pages =
        (char *)mmap(NULL, size + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + PAGE, size, PROT_READ | PROT_WRITE) == 0);
    return pages + PAGE;
}

static inline uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}

#if defined(__x86_64__)
#define CONTEXT_PC(context) ((ucontext_t *)(context))->uc_mcontext.gregs[REG_RIP]
#define CONTEXT_SP(context) ((ucontext_t *)(context))->uc_mcontext.gregs[REG_RSP]
#define CONTEXT_FP(context) ((ucontext_t *)(context))->uc_mcontext.gregs[REG_RBP]
#else
#define CONTEXT_PC(context) ((ucontext_t *)(context))->uc_mcontext.pc
#define CONTEXT_SP(context) ((ucontext_t *)(context))->uc_mcontext.sp
#define CONTEXT_FP(context) ((ucontext_t *)(context))->uc_mcontext.regs[29]
#endif
