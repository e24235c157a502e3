/* zstd sections, decoded block by block straight into place, with no window and no malloc. */
#include "object/contents.h"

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
        return "no memory to decompress it";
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

#else

static const char *start(struct section *section)
{
    (void)section;
    return "compressed with zstd, and clew was built without libzstd";
}

const struct section_source zstd_source = {start, NULL};

#endif
