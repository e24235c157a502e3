#include "debugger/control/children.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "debugger/control/events.h"
#include "debugger/control/patches.h"

#define KCMP_VM 1

/* False if it was killed first. */
static bool await_first_stop(int child, int *status)
{
    int found;
    while ((found = waitpid(child, status, __WALL)) < 0 && errno == EINTR)
        continue;
    return found == child && WIFSTOPPED(*status);
}

void release_child(int child)
{
    int status;
    if (await_first_stop(child, &status))
        ptrace(PTRACE_DETACH, child, NULL, status >> 16 ? 0L : (long)WSTOPSIG(status));
}

/* The kind of event follows the signal that the child's end will send, and so is only a hint. */
static bool shares_memory(const struct tracee *tracee, int parent, int child, int kind)
{
    if (syscall(SYS_tgkill, tracee->pid, child, 0) == 0)
        return true;
    long order = syscall(SYS_kcmp, parent, child, KCMP_VM, 0L, 0L);
    return order >= 0 ? order == 0 : errno != ESRCH && kind != PTRACE_EVENT_FORK;
}

enum event take_child(struct tracee *tracee, struct traced_thread *parent, int kind)
{
    unsigned long message = 0;
    ptrace(PTRACE_GETEVENTMSG, parent->id, NULL, &message);
    int child = (int)message;
    if (!child || tracee_thread(tracee, child))
        return EVENT_NONE;
    if (!shares_memory(tracee, parent->id, child, kind)) {
        int memory = open_memory(child, 0);
        if (memory >= 0) {
            patches_undo(tracee, memory);
            close(memory);
        }
        release_child(child);
    } else if (kind == PTRACE_EVENT_VFORK) {
        parent->child = child;
        return EVENT_VFORK;
    } else {
        tracee_add_thread(tracee, child);
    }
    return EVENT_NONE;
}

void run_vfork(struct tracee *tracee, struct traced_thread *parent)
{
    int id = parent->id;
    int child = parent->child;
    thread_enqueue(tracee, parent, EVENT_NONE);
    tracee_stop_all(tracee);
    patches_lift(tracee, true);
    release_child(child);
    while ((parent = tracee_await_thread(tracee, id)) && parent->child && !parent->event)
        thread_resume(tracee, parent, PTRACE_CONT, false);
    patches_lift(tracee, false);
}
