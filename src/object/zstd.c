/* zstd sections and files, decoded straight into place, with no window and no malloc. */
#include "object/contents.h"

#ifdef CLEW_WITH_ZSTD

#define ZSTD_STATIC_LINKING_ONLY
#define ZSTD_DISABLE_DEPRECATE_WARNINGS
#include <zstd.h>

static ZSTD_DCtx *new_context(struct arena *arena)
{
    size_t size = ZSTD_estimateDCtxSize();
    void *memory = arena_alloc(arena, size);
    return memory ? ZSTD_initStaticDCtx(memory, size) : NULL;
}

static const char *start(struct section *section)
{
    section->state = new_context(&section->arena);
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

const char *zstd_unpack(struct span packed, size_t most, struct vector *output,
                        struct arena *scratch)
{
    /* A frame that was written to a pipe states no size, but its blocks bound it. */
    unsigned long long bound = ZSTD_decompressBound(packed.data, packed.size);
    if (bound == ZSTD_CONTENTSIZE_ERROR)
        return "the zstd stream is damaged";
    ZSTD_DCtx *context = new_context(scratch);
    if (!context || !vector_reserve(output, min_u64(bound, most), 1))
        return NO_MEMORY_TO_UNPACK;
    size_t size =
        ZSTD_decompressDCtx(context, output->items, output->capacity, packed.data, packed.size);
    if (ZSTD_isError(size))
        return bound > most ? TOO_LARGE_TO_UNPACK : "the zstd stream is damaged";
    output->count = size;
    return NULL;
}

#else

static const char *start(struct section *section)
{
    (void)section;
    return "compressed with zstd, and clew was built without libzstd";
}

const struct section_source zstd_source = {start, NULL};

const char *zstd_unpack(struct span packed, size_t most, struct vector *output,
                        struct arena *scratch)
{
    (void)packed, (void)most, (void)output, (void)scratch;
    return start(NULL);
}

#endif
