/* The current stack, from a process that is well and goes on. */
#include <clew/crash.h>
#include <errno.h>

#include "crash/stacks.h"
#include "target/self_snapshot.h"

struct printing {
    struct frame frame;
    int fd;
    bool is_done;
};

static void print(void *context)
{
    struct printing *printing = context;
    struct thread_name name;
    struct snapshot *snapshot = self_snapshot_begin(NULL, NULL);
    if (!snapshot)
        return;
    snapshot_add_thread(snapshot, self_thread(&name), &printing->frame);
    clew_stacks *stacks = snapshot_finish(snapshot, CLEW_DEMANGLE, NULL);
    printing->is_done =
        stacks && clew_report_to_fd(stacks, clew_report_color_for(printing->fd), printing->fd);
    clew_stacks_free(stacks);
}

NEVER_INLINE bool clew_print_stack(int fd)
{
    int saved_errno = errno;
    struct printing printing = {.fd = fd};
    self_capture_caller(&printing.frame);
    call_on_large_stack(print, &printing);
    errno = saved_errno;
    return printing.is_done;
}
