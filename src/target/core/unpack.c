#include "target/core/unpack.h"

#include <stdlib.h>

static void advance(struct flow *flow, size_t taken, size_t made)
{
    flow->input = span_from(flow->input, taken);
    flow->output += made;
    flow->room -= made;
}

static void *begin_copying(void)
{
    return malloc(1);
}

static bool step_copying(void *state, struct flow *flow)
{
    (void)state;
    size_t size = min_u64(flow->input.size, flow->room);
    memcpy(flow->output, flow->input.data, size);
    advance(flow, size, size);
    return true;
}

const struct unpacker copying_unpacker = {"", NULL, begin_copying, step_copying, free};

#ifdef CLEW_WITH_ZSTD

#include <zstd.h>

static void *begin_zstd(void)
{
    return ZSTD_createDStream();
}

static bool step_zstd(void *state, struct flow *flow)
{
    ZSTD_inBuffer input = {flow->input.data, flow->input.size, 0};
    ZSTD_outBuffer output = {flow->output, flow->room, 0};
    size_t status = ZSTD_decompressStream(state, &output, &input);
    advance(flow, input.pos, output.pos);
    return !ZSTD_isError(status);
}

static void end_zstd(void *state)
{
    ZSTD_freeDStream(state);
}

#define ZSTD_UNPACKER NULL, begin_zstd, step_zstd, end_zstd
#else
#define ZSTD_UNPACKER "compressed with zstd, and clew was built without libzstd", NULL, NULL, NULL
#endif

#ifdef CLEW_WITH_LZMA

#include <lzma.h>

#define MOST_XZ_MEMORY (256 * MIB)

static void *begin_xz(void)
{
    lzma_stream *stream = calloc(1, sizeof *stream);
    if (stream && lzma_stream_decoder(stream, MOST_XZ_MEMORY, LZMA_CONCATENATED) == LZMA_OK)
        return stream;
    free(stream);
    return NULL;
}

static bool step_xz(void *state, struct flow *flow)
{
    lzma_stream *stream = state;
    stream->next_in = flow->input.data;
    stream->avail_in = flow->input.size;
    stream->next_out = flow->output;
    stream->avail_out = flow->room;
    lzma_ret status = lzma_code(stream, LZMA_RUN);
    advance(flow, flow->input.size - stream->avail_in, flow->room - stream->avail_out);
    return status == LZMA_OK || status == LZMA_BUF_ERROR;
}

static void end_xz(void *state)
{
    lzma_end(state);
    free(state);
}

#define XZ_UNPACKER NULL, begin_xz, step_xz, end_xz
#else
#define XZ_UNPACKER "compressed with xz, and clew was built without liblzma", NULL, NULL, NULL
#endif

#ifdef CLEW_WITH_LZ4

#include <lz4frame.h>

static void *begin_lz4(void)
{
    LZ4F_dctx *context;
    return LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) ? NULL : context;
}

static bool step_lz4(void *state, struct flow *flow)
{
    size_t taken = flow->input.size;
    size_t made = flow->room;
    if (LZ4F_isError(LZ4F_decompress(state, flow->output, &made, flow->input.data, &taken, NULL)))
        return false;
    advance(flow, taken, made);
    return true;
}

static void end_lz4(void *state)
{
    LZ4F_freeDecompressionContext(state);
}

#define LZ4_UNPACKER NULL, begin_lz4, step_lz4, end_lz4
#else
#define LZ4_UNPACKER "compressed with lz4, and clew was built without liblz4", NULL, NULL, NULL
#endif

#ifdef CLEW_WITH_ISAL

#include <isa-l/igzip_lib.h>

static void *begin_gzip(void)
{
    struct inflate_state *state = malloc(sizeof *state);
    if (state)
        isal_inflate_init(state);
    return state;
}

static bool step_gzip(void *context, struct flow *flow)
{
    struct inflate_state *state = context;
    if (state->block_state == ISAL_BLOCK_FINISH)
        isal_inflate_reset(state);
    state->crc_flag = ISAL_GZIP;
    state->next_in = (uint8_t *)flow->input.data;
    state->avail_in = (uint32_t)flow->input.size;
    state->next_out = flow->output;
    state->avail_out = (uint32_t)flow->room;
    int status = isal_inflate(state);
    advance(flow, flow->input.size - state->avail_in, flow->room - state->avail_out);
    return status >= ISAL_DECOMP_OK;
}

#define GZIP_UNPACKER NULL, begin_gzip, step_gzip, free
#else
#define GZIP_UNPACKER "compressed with gzip, and clew was built without ISA-L", NULL, NULL, NULL
#endif

const struct unpacker *unpacker_for(struct span start)
{
    static const struct unpacker all[] = {
        {"\x28\xb5\x2f\xfd", ZSTD_UNPACKER},
        {"\xfd\x37\x7a\x58\x5a", XZ_UNPACKER},
        {"\x04\x22\x4d\x18", LZ4_UNPACKER},
        {"\x1f\x8b", GZIP_UNPACKER},
    };
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (span_starts_with(start, all[i].magic))
            return &all[i];
    }
    return NULL;
}
