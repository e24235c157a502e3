/* Snapshots of our own process. Signal-safe. */
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include "target/self/space.h"
#include "target/snapshot.h"

/* In a space from clew_space_self, which may be NULL. NULL on failure. */
struct snapshot *self_snapshot_in(struct clew_space *space, clew_error *error);

/* It owns its space. NULL on failure. */
struct snapshot *self_snapshot_begin(const clew_options *options, clew_error *error);

struct thread_name {
    char text[16];
};

/* The calling thread, without its frames. It points to `name`. */
clew_thread self_thread(struct thread_name *name);

static inline int self_thread_id(void)
{
    return (int)syscall(SYS_gettid);
}

/* The caller of the function that this is written in. It holds until that function returns. */
static ALWAYS_INLINE void self_capture_caller(struct frame *frame)
{
    struct self_space self;
    self_capture(frame);
    self_space_init(&self, frame_sp(HOST_ARCH, frame));
    frame_step(&self.space, frame, MAY_GUESS);
}
