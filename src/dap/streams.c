#include "dap/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <termios.h>
#include <unistd.h>

#define CHUNK_SIZE ((size_t)64 << 10)

/* More than the kernel holds of a stream, and yet an end, should a child of the program write on.
 */
#define MOST_CHUNKS 16

/* On a pipe, stdio would keep the program's lines back until it exits. */
static bool open_terminal(struct stream *stream)
{
    char name[64];
    struct termios modes;
    stream->theirs = -1;
    if ((stream->ours = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0)
        return false;
    if (unlockpt(stream->ours) == 0 && ptsname_r(stream->ours, name, sizeof name) == 0)
        stream->theirs = open(name, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    if (stream->theirs < 0) {
        close(stream->ours);
        return false;
    }
    if (tcgetattr(stream->theirs, &modes) == 0) {
        cfmakeraw(&modes);
        tcsetattr(stream->theirs, TCSANOW, &modes);
    }
    return true;
}

static bool open_pipe(struct stream *stream)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    *stream = (struct stream){.ours = ends[0], .theirs = ends[1]};
    return true;
}

bool streams_open(struct streams *streams)
{
    for (; streams->open_count < STREAM_COUNT; streams->open_count++) {
        struct stream *stream = &streams->outputs[streams->open_count];
        if (!open_terminal(stream) && !open_pipe(stream))
            return false;
        fcntl(stream->ours, F_SETFL, O_NONBLOCK);
    }
    return true;
}

/* It waits for edges and reads nothing, so it shares nothing with the thread that serves. */
static void *watch(void *context)
{
    const struct streams *streams = context;
    struct epoll_event event;
    for (;;) {
        int count = epoll_wait(streams->events, &event, 1, -1);
        if (count > 0 && event.data.u32)
            return NULL;
        if (count > 0)
            clew_debugger_wake(streams->debugger);
    }
}

/* A regular file is refused, but is never waited for. */
static bool add_watch(const struct streams *streams, int fd, bool ends_watch)
{
    struct epoll_event event = {EPOLLIN | EPOLLET, {.u32 = ends_watch}};
    return epoll_ctl(streams->events, EPOLL_CTL_ADD, fd, &event) == 0 || errno == EPERM;
}

static bool start_watcher(struct streams *streams)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&streams->watcher, NULL, watch, streams);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    return !failure;
}

bool streams_watch(struct streams *streams, clew_debugger *debugger, const int *others,
                   size_t count)
{
    streams->debugger = debugger;
    streams->events = epoll_create1(EPOLL_CLOEXEC);
    streams->quit = eventfd(0, EFD_CLOEXEC);
    bool is_ready = add_watch(streams, streams->quit, true);
    for (size_t i = 0; i < count; i++)
        is_ready = is_ready && add_watch(streams, others[i], false);
    for (size_t i = 0; i < streams->open_count; i++)
        is_ready = is_ready && add_watch(streams, streams->outputs[i].ours, false);
    if (is_ready && start_watcher(streams))
        return true;
    int cause = errno;
    close(streams->events);
    close(streams->quit);
    streams->debugger = NULL;
    errno = cause;
    return false;
}

void streams_stop_watching(struct streams *streams)
{
    if (!streams->debugger)
        return;
    eventfd_write(streams->quit, 1);
    pthread_join(streams->watcher, NULL);
    close(streams->events);
    close(streams->quit);
    streams->debugger = NULL;
}

/* False once there is no more for now. */
static bool forward_chunk(struct stream *stream, const char *category, struct wire *wire,
                          bool is_last)
{
    char chunk[CHUNK_SIZE];
    size_t size = stream->unfinished_size;
    memcpy(chunk, stream->unfinished, size);
    for (ssize_t more;
         size < sizeof chunk && (more = read(stream->ours, chunk + size, sizeof chunk - size)) > 0;)
        size += (size_t)more;
    bool is_full = size == sizeof chunk;
    stream->unfinished_size = is_last && !is_full ? 0 : unfinished_size(chunk, size);
    size -= stream->unfinished_size;
    memcpy(stream->unfinished, chunk + size, stream->unfinished_size);
    if (size) {
        json_t *text = text_of_bytes(chunk, size);
        wire_send_event(wire, "output", json_pack("{ss so}", "category", category, "output", text));
    }
    return is_full;
}

void streams_forward(struct streams *streams, struct wire *wire, bool is_last)
{
    for (size_t i = 0; i < streams->open_count; i++) {
        for (int chunks = 0; chunks < MOST_CHUNKS; chunks++) {
            if (!forward_chunk(&streams->outputs[i], i ? "stderr" : "stdout", wire, is_last))
                break;
        }
    }
}

void streams_close(struct streams *streams)
{
    while (streams->open_count) {
        const struct stream *stream = &streams->outputs[--streams->open_count];
        close(stream->ours);
        close(stream->theirs);
    }
}
