/* zstd without malloc. Sections are decoded straight into place, with no window. */
#include "object/contents.h"
#include "object/unpacker.h"

#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"

#ifdef CLEW_WITH_ZSTD

#define ZSTD_STATIC_LINKING_ONLY
#define ZSTD_DISABLE_DEPRECATE_WARNINGS
#include <zstd.h>

static const char *start(struct section *section)
{
    size_t size = ZSTD_estimateDCtxSize();
    void *memory = arena_alloc(&section->arena, size);
    section->state = memory ? ZSTD_initStaticDCtx(memory, size) : NULL;
    section->data = section->state ? arena_alloc(&section->arena, section->size) : NULL;
    if (!section->data)
        return NO_MEMORY_TO_UNPACK;
    ZSTD_decompressBegin(section->state);
    return NULL;
}

static const char *produce(struct section *section, size_t *ready, size_t wanted)
{
    ZSTD_DCtx *context = section->state;
    while (*ready < wanted) {
        size_t needed = ZSTD_nextSrcSizeToDecompress(context);
        if (needed == 0) { /* lld writes a frame for each megabyte */
            ZSTD_decompressBegin(context);
            continue;
        }
        if (needed > section->stored.size)
            return "the zstd stream is cut short";
        size_t made = ZSTD_decompressContinue(context, (uint8_t *)section->data + *ready,
                                              section->size - *ready, section->stored.data, needed);
        if (ZSTD_isError(made))
            return "the zstd stream is damaged";
        section->stored = span_from(section->stored, needed);
        *ready += made;
    }
    return NULL;
}

const struct section_source zstd_source = {start, produce};

static void *allocate(void *arena, size_t size)
{
    return arena_alloc(arena, size);
}

static void *begin(struct arena *arena)
{
    return ZSTD_createDStream_advanced((ZSTD_customMem){allocate, leave_to_arena, arena});
}

/*
 * Where it expects a frame, libzstd gives input that starts with the magic of a format from before
 * 2016 to old decoders, which call malloc. Shown only a byte of that, it finds a bad frame instead.
 */
static size_t size_to_show(struct span input)
{
    bool looks_old = span_starts_with(span_from(input, 1), &ZSTD_MAGIC[1]) &&
                     !span_starts_with(input, ZSTD_MAGIC);
    return looks_old ? 1 : input.size;
}

static bool step(void *state, struct flow *flow)
{
    ZSTD_inBuffer input = {flow->input.data, size_to_show(flow->input), 0};
    ZSTD_outBuffer output = {flow->output, flow->room, 0};
    size_t status = ZSTD_decompressStream(state, &output, &input);
    flow_advance(flow, input.pos, output.pos);
    flow->has_ended = status == 0;
    return !ZSTD_isError(status);
}

const struct unpacker zstd_unpacker = {.magic = ZSTD_MAGIC, .begin = begin, .step = step};

#else

#define LACK "compressed with zstd, and clew was built without libzstd"

static const char *start(struct section *section)
{
    (void)section;
    return LACK;
}

const struct section_source zstd_source = {start, NULL};
const struct unpacker zstd_unpacker = {.magic = ZSTD_MAGIC, .lack = LACK};

#endif
