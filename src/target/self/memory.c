#include "target/self/memory.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "arch/host.h"
#include "base/table.h"

/* A stack pointer further than this below what is proved is taken to be on another stack. */
#define LARGEST_GAP (64 * MIB)

#define THREAD_SLOT_BITS 10
#define PAGE_COUNT_BITS 24

/*
 * rt_sigprocmask reads its set before it looks at `how`, so an invalid `how` makes it a probe that
 * changes nothing. It needs no descriptor, and seccomp filters and qemu-user allow it.
 */
static bool page_is_readable(uint64_t page)
{
    const long invalid_how = -1;
    const size_t kernel_set_size = 8;
    int saved_errno = errno;
    bool is_readable = page != 0 &&
                       syscall(SYS_rt_sigprocmask, invalid_how, page, NULL, kernel_set_size) < 0 &&
                       errno == EINVAL;
    errno = saved_errno;
    return is_readable;
}

/* The first page from `start` up to `end` that cannot be read, or else an address from `end` on. */
static uint64_t first_unreadable(uint64_t start, uint64_t end)
{
    uint64_t page = align_down(start, PROBED_PAGE_SIZE);
    while (page < end && page_is_readable(page))
        page += PROBED_PAGE_SIZE;
    return page;
}

bool self_can_read(uint64_t address, size_t size)
{
    return address + size >= address && first_unreadable(address, address + size) >= address + size;
}

/*
 * A stack is known by its top, which stays mapped while its thread lives, and is proved downwards
 * from there. Each fact is one word, so that threads and handlers can share it with no lock.
 */
struct stack_proof {
    _Atomic uint64_t pages; /* whose stack it is, above how many pages under the top are proved */
    _Atomic uint64_t hole;  /* an unreadable page below those: what is under it is another stack */
};

static struct stack_proof main_proof;
static struct stack_proof thread_proofs[1 << THREAD_SLOT_BITS];
static _Atomic uint64_t main_top;

struct stack {
    struct stack_proof *proof;
    uint64_t owner;
    uint64_t top;
};

static ALWAYS_INLINE struct range proved_range(struct stack stack)
{
    uint64_t pages = atomic_load_explicit(&stack.proof->pages, memory_order_relaxed) ^ stack.owner;
    uint64_t size = pages >> PAGE_COUNT_BITS ? 0 : pages * PROBED_PAGE_SIZE;
    return (struct range){stack.top - size, stack.top};
}

static ALWAYS_INLINE struct stack main_stack(void)
{
    return (struct stack){&main_proof, 0, atomic_load_explicit(&main_top, memory_order_relaxed)};
}

/*
 * glibc and musl keep a thread's descriptor at the top of its stack. A later thread may get the
 * same descriptor over a smaller stack, but not the same clock, which is made from its id.
 */
static struct stack thread_stack(void)
{
    pthread_t thread = pthread_self();
    clockid_t clock = 0;
    pthread_getcpuclockid(thread, &clock);
    uint64_t hash = hash_word(hash_word(0, (uintptr_t)thread), (uint32_t)clock);
    return (struct stack){
        .proof = &thread_proofs[hash >> (64 - THREAD_SLOT_BITS)],
        .owner = hash >> PAGE_COUNT_BITS << PAGE_COUNT_BITS,
        .top = align_up((uintptr_t)thread, PROBED_PAGE_SIZE),
    };
}

static bool may_extend(struct stack stack, uint64_t sp)
{
    struct range proved = proved_range(stack);
    uint64_t hole = stack.proof->hole;
    return sp < proved.start && proved.start - sp < LARGEST_GAP &&
           !(sp <= hole && hole < stack.top);
}

/* Upwards from `sp`: a probe under the main stack would make the kernel grow it. */
static bool extend(struct stack stack, uint64_t sp)
{
    uint64_t proved_start = proved_range(stack).start;
    uint64_t hole = first_unreadable(sp, proved_start);
    if (hole < proved_start) {
        stack.proof->hole = hole;
        return false;
    }
    stack.proof->pages =
        stack.owner | (stack.top - align_down(sp, PROBED_PAGE_SIZE)) / PROBED_PAGE_SIZE;
    return true;
}

static NEVER_INLINE struct range prove_stack(struct stack thread, uint64_t sp)
{
    /* The kernel puts these random bytes above the main thread's first frame. */
    if (!main_top)
        main_top = align_up(getauxval(AT_RANDOM), PROBED_PAGE_SIZE);
    struct stack main = main_stack();
    if (may_extend(main, sp) && extend(main, sp))
        return proved_range(main);
    if (!may_extend(thread, sp))
        return (struct range){0};
    /* The main thread's descriptor is not on its stack. */
    if (syscall(SYS_gettid) == getpid())
        thread.proof->hole = thread.top - 1;
    else if (extend(thread, sp))
        return proved_range(thread);
    return (struct range){0};
}

HOT struct range self_stack_around(uint64_t sp)
{
    struct range proved = proved_range(main_stack());
    if (range_holds(proved, sp))
        return proved;
    struct stack thread = thread_stack();
    proved = proved_range(thread);
    return range_holds(proved, sp) ? proved : prove_stack(thread, sp);
}
