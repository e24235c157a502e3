#include "target/self_snapshot.h"

#include <sys/auxv.h>
#include <sys/prctl.h>

struct snapshot *self_snapshot_in(struct clew_space *space, clew_error *error)
{
    struct snapshot *snapshot = space ? snapshot_begin(space, error) : NULL;
    if (!snapshot)
        return NULL;
    const char *program = file_read_link(AT_FDCWD, "/proc/self/exe", &snapshot->arena);
    snapshot->public.pid = getpid();
    snapshot->public.program = program ? program : (const char *)getauxval(AT_EXECFN);
    return snapshot;
}

struct snapshot *self_snapshot_begin(const clew_options *options, clew_error *error)
{
    struct clew_space *space = clew_space_self(options, error);
    struct snapshot *snapshot = self_snapshot_in(space, error);
    if (snapshot)
        snapshot->owns_space = true;
    else
        clew_space_free(space);
    return snapshot;
}

clew_thread self_thread(struct thread_name *name)
{
    return (clew_thread){
        .id = self_thread_id(),
        .name = prctl(PR_GET_NAME, name->text) == 0 ? name->text : NULL,
        .state = 'R',
        .was_stopped = true,
        .system_call = -1,
    };
}
