/* zlib sections, gzip files and zlib's checksum, through ISA-L. */
#include "object/contents.h"

#ifdef CLEW_WITH_ISAL

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#define ZLIB_HEADER_SIZE 2

static const char *start(struct section *section)
{
    if (section->stored.size < ZLIB_HEADER_SIZE)
        return "the zlib stream is cut short";
    struct inflate_state *state = arena_alloc(&section->arena, sizeof *state);
    section->data = state ? arena_alloc(&section->arena, section->size) : NULL;
    if (!section->data)
        return NO_MEMORY_TO_UNPACK;
    /* As bare deflate: the checksum comes at the end, which most readers never reach. */
    isal_inflate_init(state);
    state->next_in = (uint8_t *)section->stored.data + ZLIB_HEADER_SIZE;
    section->state = state;
    return NULL;
}

static const char *produce(struct section *section, size_t *ready, size_t wanted)
{
    struct inflate_state *state = section->state;
    size_t unread = (size_t)(section->stored.data + section->stored.size - state->next_in);
    state->avail_in = (uint32_t)min_u64(unread, INT32_MAX);
    state->next_out = (uint8_t *)section->data + *ready;
    state->avail_out = (uint32_t)(wanted - *ready);
    if (isal_inflate(state) != ISAL_DECOMP_OK)
        return "the zlib stream is damaged";
    *ready = wanted - state->avail_out;
    return state->avail_out ? "the zlib stream is cut short" : NULL;
}

const struct section_source zlib_source = {start, produce};

const char *gzip_unpack(struct span packed, size_t most, struct vector *output,
                        struct arena *scratch)
{
    struct cursor trailer = cursor_at(packed, packed.size - sizeof(uint32_t), false);
    uint32_t size = cursor_u32(&trailer);
    /* A file that was cut short has noise where its size should be. */
    if (size > most || packed.size > most)
        return "the gzip stream is cut short, or " TOO_LARGE_TO_UNPACK;
    struct inflate_state *state = arena_alloc(scratch, sizeof *state);
    if (!state || !vector_reserve(output, size + 1U, 1))
        return NO_MEMORY_TO_UNPACK;
    isal_inflate_init(state);
    state->crc_flag = ISAL_GZIP;
    state->next_in = (uint8_t *)packed.data;
    state->avail_in = (uint32_t)packed.size;
    state->next_out = output->items;
    state->avail_out = size;
    if (isal_inflate(state) != ISAL_DECOMP_OK || state->block_state != ISAL_BLOCK_FINISH ||
        state->avail_out)
        return "the gzip stream is damaged";
    output->count = size;
    return NULL;
}

bool debug_link_checksum(struct span bytes, uint32_t *checksum)
{
    *checksum = crc32_gzip_refl(0, bytes.data, bytes.size);
    return true;
}

#else

static const char *start(struct section *section)
{
    (void)section;
    return "compressed with zlib, and clew was built without ISA-L";
}

const struct section_source zlib_source = {start, NULL};

const char *gzip_unpack(struct span packed, size_t most, struct vector *output,
                        struct arena *scratch)
{
    (void)packed, (void)most, (void)output, (void)scratch;
    return start(NULL);
}

bool debug_link_checksum(struct span bytes, uint32_t *checksum)
{
    (void)bytes;
    *checksum = 0;
    return false;
}

#endif
