/* One line on a terminal that is rewritten in place, once the work proves long. */
#pragma once

#include <pthread.h>

#include "cli/cli.h"

/* A thread draws it, since the library says nothing while it reads debug info or awaits a pipe. */
struct progress_line {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    pthread_t thread;
    bool has_thread;
    clew_profile_progress latest;
    bool is_stale;
};

#define PROGRESS_LINE                                                        \
    {                                                                        \
        .lock = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER \
    }

/* An on_progress, whose context is the line. The last call erases it. */
void show_progress(void *context, const clew_profile_progress *progress);
