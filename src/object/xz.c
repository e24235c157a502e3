/* xz files, through liblzma working in an arena. */
#include "object/unpacker.h"

#define XZ_MAGIC "\xfd\x37\x7a\x58\x5a"

#ifdef CLEW_WITH_LZMA

#include <lzma.h>

/* Four times what the highest preset needs. */
#define MOST_DECODER_MEMORY (256 * MIB)

struct decoder {
    lzma_stream stream;
    lzma_allocator allocator;
};

static void *allocate(void *arena, size_t count, size_t size)
{
    return arena_alloc(arena, count * size); /* `count` is always 1 */
}

static void *begin(struct arena *arena)
{
    struct decoder *decoder = ARENA_NEW(arena, struct decoder);
    if (!decoder)
        return NULL;
    decoder->allocator = (lzma_allocator){allocate, leave_to_arena, arena};
    decoder->stream.allocator = &decoder->allocator;
    lzma_ret status = lzma_stream_decoder(&decoder->stream, MOST_DECODER_MEMORY, LZMA_CONCATENATED);
    return status == LZMA_OK ? &decoder->stream : NULL;
}

static bool step(void *state, struct flow *flow)
{
    lzma_stream *stream = state;
    stream->next_in = flow->input.data;
    stream->avail_in = flow->input.size;
    stream->next_out = flow->output;
    stream->avail_out = flow->room;
    lzma_ret status = lzma_code(stream, flow->is_last_input ? LZMA_FINISH : LZMA_RUN);
    flow_advance(flow, flow->input.size - stream->avail_in, flow->room - stream->avail_out);
    flow->has_ended = status == LZMA_STREAM_END;
    return flow->has_ended || status == LZMA_OK || status == LZMA_BUF_ERROR;
}

const struct unpacker xz_unpacker = {.magic = XZ_MAGIC, .begin = begin, .step = step};

#else

const struct unpacker xz_unpacker = {
    .magic = XZ_MAGIC, .lack = "compressed with xz, and clew was built without liblzma"};

#endif
