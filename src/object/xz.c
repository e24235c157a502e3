/* xz streams, through liblzma working in an arena. */
#include "object/contents.h"

#ifdef CLEW_WITH_LZMA

#include <lzma.h>

/* Twice what the highest preset needs. */
#define MOST_DECODER_MEMORY (128 * MIB)

static void *allocate(void *arena, size_t count, size_t size)
{
    return arena_alloc(arena, count * size); /* `count` is always 1 */
}

static void free_later(void *arena, void *block)
{
    (void)arena;
    (void)block;
}

static lzma_ret decode(lzma_stream *stream, struct vector *output, size_t most)
{
    lzma_ret status = lzma_stream_decoder(stream, MOST_DECODER_MEMORY, 0);
    while (status == LZMA_OK && output->count < most) {
        if (!vector_reserve(output, min_u64(max_u64(2 * output->count, 8 * stream->avail_in), most),
                            1))
            return LZMA_MEM_ERROR;
        stream->next_out = (uint8_t *)output->items + output->count;
        stream->avail_out = output->capacity - output->count;
        status = lzma_code(stream, LZMA_FINISH);
        output->count = output->capacity - stream->avail_out;
    }
    return status;
}

const char *xz_unpack(struct span packed, size_t most, struct vector *output, struct arena *scratch)
{
    lzma_allocator allocator = {allocate, free_later, scratch};
    lzma_stream stream = {.next_in = packed.data, .avail_in = packed.size, .allocator = &allocator};
    lzma_ret status = decode(&stream, output, most);
    lzma_end(&stream);
    if (status == LZMA_STREAM_END)
        return NULL;
    if (status == LZMA_OK)
        return TOO_LARGE_TO_UNPACK;
    return status == LZMA_MEM_ERROR ? NO_MEMORY_TO_UNPACK : "the xz stream is damaged";
}

#else

const char *xz_unpack(struct span packed, size_t most, struct vector *output, struct arena *scratch)
{
    (void)packed, (void)most, (void)output, (void)scratch;
    return "compressed with xz, and clew was built without liblzma";
}

#endif
