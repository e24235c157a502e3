/* zlib sections, gzip files and zlib's checksum, through ISA-L. */
#include "object/contents.h"
#include "object/unpacker.h"

#define GZIP_MAGIC "\x1f\x8b"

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

static void *begin(struct arena *arena)
{
    struct inflate_state *state = arena_alloc(arena, sizeof *state);
    if (state)
        isal_inflate_init(state);
    return state;
}

static bool step(void *context, struct flow *flow)
{
    struct inflate_state *state = context;
    if (state->block_state == ISAL_BLOCK_FINISH)
        isal_inflate_reset(state);
    uint32_t size = (uint32_t)min_u64(flow->input.size, INT32_MAX);
    uint32_t room = (uint32_t)min_u64(flow->room, INT32_MAX);
    state->crc_flag = ISAL_GZIP;
    state->next_in = (uint8_t *)flow->input.data;
    state->avail_in = size;
    state->next_out = flow->output;
    state->avail_out = room;
    int status = isal_inflate(state);
    flow_advance(flow, size - state->avail_in, room - state->avail_out);
    flow->has_ended = state->block_state == ISAL_BLOCK_FINISH;
    return status >= ISAL_DECOMP_OK;
}

const struct unpacker gzip_unpacker = {.magic = GZIP_MAGIC, .begin = begin, .step = step};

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
const struct unpacker gzip_unpacker = {
    .magic = GZIP_MAGIC, .lack = "compressed with gzip, and clew was built without ISA-L"};

bool debug_link_checksum(struct span bytes, uint32_t *checksum)
{
    (void)bytes;
    *checksum = 0;
    return false;
}

#endif
