#include "debugger/control/children.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/number.h"
#include "debugger/control/events.h"
#include "debugger/control/patches.h"
#include "target/proc.h"
#include "target/process/stops.h"

#define KCMP_VM 1
#define CLONE3 435 /* SYS_clone3, which older headers lack */

/* The kind of event follows the signal that the child's end will send, and so is only a hint. */
static bool shares_memory(const struct tracee *tracee, int parent, int child, int kind)
{
    if (is_thread_of(tracee->pid, child))
        return true;
    long order = syscall(SYS_kcmp, parent, child, KCMP_VM, 0L, 0L);
    return order >= 0 ? order == 0 : errno != ESRCH && kind != PTRACE_EVENT_FORK;
}

static void release_unpatched(const struct tracee *tracee, int child)
{
    int memory = open_memory(child, 0);
    if (memory >= 0) {
        patches_undo(tracee, memory);
        close(memory);
    }
    release_at_next_stop(child);
}

enum event take_child(struct tracee *tracee, struct traced_thread *parent, int child, int kind)
{
    if (tracee_thread(tracee, child))
        return EVENT_NONE;
    if (!shares_memory(tracee, parent->id, child, kind)) {
        release_unpatched(tracee, child);
    } else if (kind == PTRACE_EVENT_VFORK) {
        parent->child = child;
        return EVENT_VFORK;
    } else {
        tracee_add_thread(tracee, child);
    }
    return EVENT_NONE;
}

static bool makes_child(long system_call)
{
#ifdef SYS_fork
    if (system_call == SYS_fork || system_call == SYS_vfork)
        return true;
#endif
    return system_call == SYS_clone || system_call == CLONE3;
}

void release_orphans(struct tracee *tracee, struct traced_thread *parent)
{
    if (parent->child) {
        release_unpatched(tracee, parent->child);
        parent->child = 0;
    } else if (makes_child(thread_system_call(parent))) {
        struct arena arena = {0};
        const char *children = proc_read(tracee->pid, parent->id, "children", &arena);
        for (int child; children && (child = (int)parse_number(&children, 10));) {
            if (!tracee_thread(tracee, child) && peek_at_news(child) != NEWS_NOT_OURS)
                release_unpatched(tracee, child);
        }
        arena_release(&arena);
    }
}

/* The parent is not sent on to wait in the kernel, where it could be neither stopped nor let go. */
void lend_memory(struct tracee *tracee, struct traced_thread *parent)
{
    int id = parent->id;
    thread_enqueue(tracee, parent, EVENT_NONE);
    tracee_stop_all(tracee);
    parent = tracee_thread(tracee, id);
    if (!parent || !parent->child)
        return;
    patches_lift(tracee, true);
    tracee->borrower = parent->child;
    parent->child = 0;
    release_at_next_stop(tracee->borrower);
}

bool reclaim_memory(struct tracee *tracee)
{
    if (!tracee->borrower)
        return true;
    if ((proc_task_flags(tracee->borrower, 0) & (TASK_IS_ONLY_FORKED | TASK_IS_EXITING)) ==
        TASK_IS_ONLY_FORKED)
        return false;
    tracee->borrower = 0;
    patches_lift(tracee, false);
    return true;
}
