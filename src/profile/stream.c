#include "profile/stream.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/error.h"

#ifdef CLEW_WITH_ZSTD
#include <zstd.h>
#endif

/* Room for the largest record and then some, yet it stays in the processor's cache. */
#define WINDOW_SIZE (256 * KIB)

bool stream_open(struct stream *stream, int fd, bool can_seek, struct arena *arena)
{
    *stream = (struct stream){.fd = fd, .can_seek = can_seek, .end = UINT64_MAX, .arena = arena};
    stream->stored.buffer = arena_alloc(arena, WINDOW_SIZE);
    return stream->stored.buffer != NULL;
}

/* Moves what is unread to the front, and returns where more goes. */
static uint8_t *make_room(struct window *window)
{
    if (window->unread.size)
        memmove(window->buffer, window->unread.data, window->unread.size);
    window->unread.data = window->buffer;
    return window->buffer + window->unread.size;
}

static bool stop_at_damage(struct stream *stream, const char *what)
{
    if (!stream->stop.status)
        stream->stop = (clew_error){.status = CLEW_ERROR_CORRUPT,
                                    .what = what,
                                    .section = "data",
                                    .offset = stream_position(stream)};
    return false;
}

static bool stop_at_cut(struct stream *stream)
{
    return stop_at_damage(stream, "the recording is cut off");
}

static bool refill(struct stream *stream)
{
    uint8_t *room = make_room(&stream->stored);
    size_t size = min_u64(WINDOW_SIZE - stream->stored.unread.size, stream->end - stream->offset);
    ssize_t got;
    while ((got = stream->can_seek ? pread(stream->fd, room, size, (off_t)stream->offset)
                                   : read(stream->fd, room, size)) < 0) {
        if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = stream->fd, .events = POLLIN}, 1, -1);
        else if (errno != EINTR)
            return fail_errno(&stream->stop, "cannot read");
    }
    stream->stored.unread.size += (size_t)got;
    stream->offset += (size_t)got;
    return got > 0;
}

bool stream_read(struct stream *stream, void *buffer, uint64_t size)
{
    struct span *unread = &stream->stored.unread;
    for (uint64_t done = 0; done < size;) {
        if (unread->size == 0 && !refill(stream))
            return stop_at_cut(stream);
        size_t part = min_u64(unread->size, size - done);
        if (buffer)
            memcpy((uint8_t *)buffer + done, unread->data, part);
        *unread = span_from(*unread, part);
        done += part;
    }
    return true;
}

void stream_limit(struct stream *stream, uint64_t end)
{
    stream->end = max_u64(end, stream_position(stream));
    if (stream->offset > stream->end) {
        stream->stored.unread.size -= stream->offset - stream->end;
        stream->offset = stream->end;
    }
}

#ifdef CLEW_WITH_ZSTD

/* All the compressed records of a file are one zstd stream, and a record may lie across two. */
static bool unpack(struct stream *stream)
{
    struct window *window = &stream->unpacked;
    if (!stream->unpacker) {
        window->buffer = arena_alloc(stream->arena, WINDOW_SIZE);
        if (!window->buffer || !(stream->unpacker = ZSTD_createDStream()))
            return fail_no_memory(&stream->stop);
    }
    ZSTD_outBuffer out = {make_room(window), WINDOW_SIZE - window->unread.size, 0};
    ZSTD_inBuffer in = {stream->packed.data, stream->packed.size, 0};
    if (ZSTD_isError(ZSTD_decompressStream(stream->unpacker, &out, &in)))
        return stop_at_damage(stream, "the zstd stream is damaged");
    window->unread.size += out.pos;
    stream->packed = span_from(stream->packed, in.pos);
    stream->has_more_packed = stream->packed.size || out.pos == out.size;
    return true;
}

void stream_close(struct stream *stream)
{
    ZSTD_freeDStream(stream->unpacker);
}

#else

static bool unpack(struct stream *stream)
{
    return fail(&stream->stop, CLEW_ERROR_UNSUPPORTED,
                "compressed with zstd, and clew was built without libzstd");
}

void stream_close(struct stream *stream)
{
    (void)stream;
}

#endif

/* False if more bytes are needed, or none can help. */
static bool take_from(struct stream *stream, struct window *window, struct record *record)
{
    struct cursor cursor = cursor_over(window->unread, stream->big_endian);
    if (record_take(&cursor, record)) {
        window->unread = cursor_rest(&cursor);
        return true;
    }
    cursor_skip(&cursor, RECORD_HEADER_SIZE - sizeof(uint16_t));
    if (cursor_u16(&cursor) < RECORD_HEADER_SIZE && !cursor.failed)
        stop_at_damage(stream, "a record is damaged, and the rest cannot be read");
    return false;
}

static bool next_stored(struct stream *stream, struct record *record)
{
    while (!take_from(stream, &stream->stored, record)) {
        if (!stream->stop.status && refill(stream))
            continue;
        bool ends_early = stream->end != UINT64_MAX && stream->offset < stream->end;
        if (ends_early || stream->stored.unread.size || stream->unpacked.unread.size)
            stop_at_cut(stream);
        return false;
    }
    return true;
}

bool stream_next(struct stream *stream, struct record *record)
{
    while (!stream->stop.status) {
        if (stream->unpacked.unread.size && take_from(stream, &stream->unpacked, record))
            return true;
        if (stream->has_more_packed) {
            unpack(stream);
            continue;
        }
        if (!next_stored(stream, record))
            return false;
        struct cursor *body = &record->body;
        switch (record->type) {
        case RECORD_COMPRESSED:
            stream->packed = cursor_rest(body);
            stream->has_more_packed = true;
            break;
        case RECORD_COMPRESSED2:
            stream->packed = cursor_bytes(body, cursor_u64(body));
            stream->has_more_packed = true;
            if (body->failed)
                stop_at_damage(stream, "a compressed record is damaged");
            break;
        /* These two are followed by bytes that their size leaves out. */
        case RECORD_TRACING_DATA:
            stream_read(stream, NULL, align_up(cursor_u32(body), sizeof(uint64_t)));
            break;
        case RECORD_AUXTRACE:
            stream_read(stream, NULL, cursor_u64(body));
            break;
        default:
            return true;
        }
    }
    return false;
}
