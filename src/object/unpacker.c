#include "object/unpacker.h"

#include "object/contents.h"

#define LARGEST_CONTENTS (2048 * MIB)
#define USUAL_EXPANSION 8

void leave_to_arena(void *arena, void *block)
{
    (void)arena, (void)block;
}

const struct unpacker *unpacker_for(struct span start)
{
    static const struct unpacker *const all[] = {&xz_unpacker, &zstd_unpacker, &gzip_unpacker};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        if (span_starts_with(start, all[i]->magic))
            return all[i];
    }
    return NULL;
}

static const char *unpack_all(const struct unpacker *unpacker, void *state, struct span packed,
                              struct vector *output)
{
    size_t most = min_u64(packed.size * MOST_EXPANSION, LARGEST_CONTENTS);
    struct flow flow = {.input = packed, .is_last_input = true};
    while (!flow.has_ended || flow.input.size) {
        size_t wanted = min_u64(max_u64(2 * output->count, USUAL_EXPANSION * packed.size), most);
        if (output->count == most)
            return "it expands more than a thousandfold, or past 2 GB";
        if (flow.room == 0 && !vector_reserve(output, wanted, 1))
            return NO_MEMORY_TO_UNPACK;
        flow.output = (uint8_t *)output->items + output->count;
        flow.room = output->capacity - output->count;
        size_t before = flow.room + flow.input.size;
        if (!unpacker->step(state, &flow))
            return "its compression is damaged";
        if (flow.room + flow.input.size == before && !flow.has_ended)
            return "its compression is cut short";
        output->count = output->capacity - flow.room;
    }
    return NULL;
}

const char *unpack_file(struct span *bytes, struct arena *arena)
{
    const struct unpacker *unpacker = unpacker_for(*bytes);
    if (!unpacker || unpacker->lack)
        return unpacker ? unpacker->lack : NULL;
    struct arena scratch = {0};
    struct vector output = vector_in(arena);
    void *state = unpacker->begin(&scratch);
    const char *failure = state ? unpack_all(unpacker, state, *bytes, &output) : NULL;
    if (scratch.exhausted) {
        arena->exhausted = true;
        failure = NO_MEMORY_TO_UNPACK;
    }
    arena_release(&scratch);
    *bytes = (struct span){output.items, output.count};
    return failure;
}
