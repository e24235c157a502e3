#include "profile/gzip.h"

#ifdef CLEW_WITH_ISAL

#include <errno.h>
#include <isa-l/igzip_lib.h>

const char *const gzip_absence = NULL;

struct gzip {
    struct writer writer;
    struct writer *output;
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
    char plain[128 * KIB];
    uint8_t packed[32 * KIB];
};

static bool compress(void *context, const char *bytes, size_t size)
{
    struct gzip *gzip = context;
    struct isal_zstream *stream = &gzip->stream;
    stream->next_in = (uint8_t *)bytes;
    stream->avail_in = (uint32_t)size;
    do {
        stream->next_out = gzip->packed;
        stream->avail_out = sizeof gzip->packed;
        if (isal_deflate(stream) != COMP_OK) {
            errno = EIO;
            gzip->output->failed = true;
        }
        write_bytes(gzip->output, gzip->packed, sizeof gzip->packed - stream->avail_out);
    } while (!gzip->output->failed &&
             (stream->end_of_stream ? stream->internal_state.state != ZSTATE_END
                                    : stream->avail_in > 0));
    return !gzip->output->failed;
}

struct writer *gzip_begin(struct writer *output, struct arena *arena)
{
    struct gzip *gzip = ARENA_NEW(arena, struct gzip);
    if (!gzip)
        return NULL;
    gzip->output = output;
    gzip->writer = writer_to_sink(gzip->plain, sizeof gzip->plain, compress, gzip);
    isal_deflate_init(&gzip->stream);
    gzip->stream.gzip_flag = IGZIP_GZIP;
    gzip->stream.level = 1;
    gzip->stream.level_buf = gzip->tables;
    gzip->stream.level_buf_size = sizeof gzip->tables;
    return &gzip->writer;
}

void gzip_end(struct writer *writer)
{
    struct gzip *gzip = CONTAINER_OF(writer, struct gzip, writer);
    gzip->stream.end_of_stream = true;
    compress(gzip, writer->buffer, writer->used);
}

#else

const char *const gzip_absence = "pprof files are compressed, and clew was built without libisal";

struct writer *gzip_begin(struct writer *output, struct arena *arena)
{
    (void)arena;
    return output;
}

void gzip_end(struct writer *writer)
{
    (void)writer;
}

#endif
