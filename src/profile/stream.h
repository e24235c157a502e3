/*
 * The records of one file or pipe, with compressed ones unpacked. They are read through a small
 * buffer: a mapping of the file would stay resident, and a pipe cannot be mapped.
 */
#pragma once

#include <clew/error.h>

#include "base/arena.h"
#include "profile/format.h"

struct window {
    uint8_t *buffer;
    struct span unread;
};

struct stream {
    int fd;
    bool can_seek;
    bool big_endian;
    uint64_t offset; /* of the byte after those in `stored` */
    uint64_t end;    /* UINT64_MAX if it is not known */
    struct window stored;

    void *unpacker;
    struct span packed; /* the rest of the compressed record in hand */
    bool has_more_packed;
    struct window unpacked;

    struct arena *arena;
    clew_error stop; /* why it ended early, if it did */
};

/* The descriptor stays the caller's. False when there is no memory. */
bool stream_open(struct stream *stream, int fd, bool can_seek, struct arena *arena);
void stream_close(struct stream *stream);

static inline uint64_t stream_position(const struct stream *stream)
{
    return stream->offset - stream->stored.unread.size;
}

/* Copies the next bytes, or with no buffer skips them. False if it ends before they do. */
bool stream_read(struct stream *stream, void *buffer, uint64_t size);

/* No record is read from `end` on. */
void stream_limit(struct stream *stream, uint64_t end);

/* The record lasts until the next call. False at the end. */
bool stream_next(struct stream *stream, struct record *record);
