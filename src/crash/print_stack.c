/* The current stack, from a process that is well and goes on. */
#include <clew/crash.h>
#include <errno.h>

#include "crash/stacks.h"
#include "target/self_snapshot.h"

#define MOST_KEPT_MODULES 1024

struct printing {
    struct frame frame;
    int fd;
    bool keeps_all; /* for the next time */
    bool is_done;
};

/*
 * A program that prints a second stack will print more, so from then on its modules stay open and
 * the large stack mapped. Whoever prints takes them away, and another thread or a handler makes its
 * own meanwhile.
 */
static _Atomic(struct clew_space *) idle_space;
static _Atomic(uint8_t *) idle_stack;
static atomic_bool has_printed;

static bool is_worth_keeping(const struct clew_space *space)
{
    clew_module *const *modules = space->modules.items;
    bool is_whole = !space->arena.exhausted;
    for (size_t i = 0; i < space->modules.count; i++)
        is_whole &= !modules[i]->exhausted;
    return is_whole && space->modules.count <= MOST_KEPT_MODULES;
}

__attribute__((destructor)) static void free_idle(void)
{
    stack_unmap(atomic_exchange(&idle_stack, NULL), REPORT_STACK_SIZE);
    clew_space_free(atomic_exchange(&idle_space, NULL));
}

static bool print_in(struct clew_space *space, const struct printing *printing)
{
    struct thread_name name;
    struct snapshot *snapshot = self_snapshot_in(space, NULL);
    if (!snapshot)
        return false;
    snapshot_add_thread(snapshot, self_thread(&name), &printing->frame);
    clew_stacks *stacks = snapshot_finish(snapshot, CLEW_DEMANGLE, NULL);
    bool is_done =
        stacks && clew_report_to_fd(stacks, clew_report_color_for(printing->fd), printing->fd);
    clew_stacks_free(stacks);
    return is_done;
}

static void print(void *context)
{
    struct printing *printing = context;
    struct clew_space *space = atomic_exchange(&idle_space, NULL);
    space = space ? space : clew_space_self(NULL, NULL);
    printing->is_done = print_in(space, printing);
    if (printing->keeps_all && space && is_worth_keeping(space))
        space = atomic_exchange(&idle_space, space);
    clew_space_free(space);
}

NEVER_INLINE bool clew_print_stack(int fd)
{
    int saved_errno = errno;
    struct printing printing = {.fd = fd, .keeps_all = atomic_exchange(&has_printed, true)};
    self_capture_caller(&printing.frame);
    uint8_t *stack = atomic_exchange(&idle_stack, NULL);
    stack = stack ? stack : stack_map(REPORT_STACK_SIZE);
    if (stack)
        call_on_large_stack(stack, print, &printing);
    stack_unmap(printing.keeps_all ? atomic_exchange(&idle_stack, stack) : stack,
                REPORT_STACK_SIZE);
    errno = saved_errno;
    return printing.is_done;
}
