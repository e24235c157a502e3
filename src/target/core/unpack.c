#include "target/core/unpack.h"

#define LZ4_MAGIC "\x04\x22\x4d\x18"

static void *begin_copying(struct arena *arena)
{
    return arena;
}

static bool step_copying(void *state, struct flow *flow)
{
    (void)state;
    size_t size = min_u64(flow->input.size, flow->room);
    memcpy(flow->output, flow->input.data, size);
    flow_advance(flow, size, size);
    return true;
}

const struct unpacker copying_unpacker = {.begin = begin_copying, .step = step_copying};

#ifdef CLEW_WITH_LZ4

#include <lz4frame.h>

static void *begin_lz4(struct arena *arena)
{
    (void)arena;
    LZ4F_dctx *context;
    return LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) ? NULL : context;
}

static bool step_lz4(void *state, struct flow *flow)
{
    size_t taken = flow->input.size;
    size_t made = flow->room;
    if (LZ4F_isError(LZ4F_decompress(state, flow->output, &made, flow->input.data, &taken, NULL)))
        return false;
    flow_advance(flow, taken, made);
    return true;
}

static void end_lz4(void *state)
{
    LZ4F_freeDecompressionContext(state);
}

static const struct unpacker lz4_unpacker = {.begin = begin_lz4, .step = step_lz4, .end = end_lz4};

#else

static const struct unpacker lz4_unpacker = {
    .lack = "compressed with lz4, and clew was built without liblz4"};

#endif

const struct unpacker *core_unpacker_for(struct span start)
{
    return span_starts_with(start, LZ4_MAGIC) ? &lz4_unpacker : unpacker_for(start);
}
