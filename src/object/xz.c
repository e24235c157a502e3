/* xz streams, through liblzma working in an arena. */
#include "object/contents.h"

#ifdef CLEW_WITH_LZMA

#include <lzma.h>

#include "base/vector.h"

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
    while (status == LZMA_OK && output->count <= most) {
        if (!vector_reserve(output, max_u64(2 * output->count, 4 * stream->avail_in), 1))
            return LZMA_MEM_ERROR;
        stream->next_out = (uint8_t *)output->items + output->count;
        stream->avail_out = output->capacity - output->count;
        status = lzma_code(stream, LZMA_FINISH);
        output->count = output->capacity - stream->avail_out;
    }
    return status;
}

const char *xz_unpack(struct span packed, struct workspace *work, struct span *unpacked)
{
    struct arena_mark mark = arena_mark(&work->scratch);
    lzma_allocator allocator = {allocate, free_later, &work->scratch};
    lzma_stream stream = {.next_in = packed.data, .avail_in = packed.size, .allocator = &allocator};
    struct vector output = vector_in(&work->keep);
    lzma_ret status = decode(&stream, &output, packed.size * MOST_EXPANSION);
    lzma_end(&stream);
    arena_rewind(&work->scratch, mark);
    *unpacked = (struct span){output.items, output.count};
    if (status == LZMA_STREAM_END)
        return NULL;
    return status == LZMA_MEM_ERROR ? "no memory to decompress it" : "the xz stream is damaged";
}

#else

const char *xz_unpack(struct span packed, struct workspace *work, struct span *unpacked)
{
    (void)packed;
    (void)work;
    (void)unpacked;
    return "compressed with xz, and clew was built without liblzma";
}

#endif
