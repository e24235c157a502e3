/* The program's output, and a thread that wakes the debugger when there is something to read. */
#pragma once

#include <clew/debugger.h>
#include <pthread.h>

#include "dap/wire.h"

enum {
    STREAM_COUNT = 2
};

struct stream {
    int ours;
    int theirs; /* kept open, so that it serves each run */
    char unfinished[4];
    size_t unfinished_size;
};

struct streams {
    struct stream outputs[STREAM_COUNT]; /* stdout and stderr */
    size_t open_count;

    clew_debugger *debugger; /* NULL unless the thread runs */
    pthread_t watcher;
    int events;
    int quit;
};

/* Each is false, with errno set, on failure. `others` are watched as well as the outputs. */
bool streams_open(struct streams *streams);
bool streams_watch(struct streams *streams, clew_debugger *debugger, const int *others,
                   size_t count);

/* Sends what has been written so far. A character that is split waits, unless `is_last`. */
void streams_forward(struct streams *streams, struct wire *wire, bool is_last);

/* Before the debugger is freed, and after. */
void streams_stop_watching(struct streams *streams);
void streams_close(struct streams *streams);
