#include "base/section.h"

/* Progress is published this often, for the threads that wait on an early part. */
#define PUBLISHED_STEP (256 * KIB)
#define LEAST_STEP (32 * KIB)

void section_init(struct section *section, const char *name, struct span bytes, bool big_endian)
{
    *section = (struct section){
        .name = name,
        .data = bytes.data,
        .size = bytes.size,
        .ready = bytes.size,
        .big_endian = big_endian,
    };
}

void section_release(struct section *section)
{
    arena_release(&section->arena);
}

static void produce_under_lock(struct section *section, size_t wanted)
{
    size_t ready = section->ready;
    const char *failure = section->failure;
    if (!failure && !section->data)
        failure = section->source->start(section);
    while (!failure && ready < wanted) {
        size_t step = min_u64(max_u64(wanted - ready, LEAST_STEP), PUBLISHED_STEP);
        failure = section->source->produce(section, &ready, min_u64(ready + step, section->size));
        section->ready = ready;
    }
    section->failure = failure;
}

size_t section_produce(struct section *section, uint64_t wanted)
{
    wanted = min_u64(wanted, section->size);
    while (section->ready < wanted && !section->failure) {
        if (lock_try(&section->lock)) {
            produce_under_lock(section, wanted);
            lock_release(&section->lock);
        } else {
            lock_pause(&section->lock);
        }
    }
    return section->ready;
}

const char *section_string(struct section *section, uint64_t offset)
{
    if (offset >= section->size)
        return NULL;
    for (uint64_t wanted = offset + 1;;) {
        struct span bytes = section_prefix(section, wanted);
        const char *string = span_string(bytes, offset);
        if (string || bytes.size < wanted)
            return string;
        wanted = bytes.size + 1;
    }
}
