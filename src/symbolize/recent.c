#include "symbolize/recent.h"

#define LARGEST_STACK 1024
#define STACKS_BEFORE_REMEMBERING 4

/* Past this all is forgotten, and what is still asked for soon comes back. */
#define MOST_ANSWERS 8192

struct answer {
    uint64_t address;
    unsigned flags;
    clew_missing missing;
    uint64_t function_address;
    size_t frame_count;
    clew_source_frame frames[];
};

struct recent_answers *recent_borrow(struct clew_module *module, size_t batch_size)
{
    struct recent_answers *recent = &module->recent;
    if (batch_size < 2 || batch_size > LARGEST_STACK || !lock_try(&recent->lock))
        return NULL;
    if (recent->stacks_seen == STACKS_BEFORE_REMEMBERING)
        return recent;
    recent->stacks_seen++;
    lock_release(&recent->lock);
    return NULL;
}

void recent_return(struct recent_answers *recent)
{
    if (!recent)
        return;
    if (recent->by_address.count > MOST_ANSWERS || recent->arena.exhausted) {
        recent->by_address = (struct table){0};
        arena_release(&recent->arena);
    }
    recent->mapped = recent->arena.mapped;
    lock_release(&recent->lock);
}

static void remember(struct recent_answers *recent, const struct locator *locator,
                     const clew_location *location)
{
    const struct vector *frames = locator->frames;
    size_t size = frames->count * sizeof(clew_source_frame);
    struct answer *answer = arena_alloc(&recent->arena, sizeof *answer + size);
    if (!answer || frames->arena->exhausted)
        return;
    *answer = (struct answer){location->address, locator->flags, location->missing,
                              location->function_address, frames->count};
    if (size)
        memcpy(answer->frames, frames->items, size);
    table_put(&recent->by_address, hash_word(locator->flags, location->address), answer,
              &recent->arena);
}

void locate_or_recall(struct recent_answers *recent, struct locator *locator,
                      clew_location *location)
{
    const struct answer *answer =
        recent ? table_get(&recent->by_address, hash_word(locator->flags, location->address))
               : NULL;
    if (!answer || answer->address != location->address || answer->flags != locator->flags) {
        locate(locator, location);
        if (recent)
            remember(recent, locator, location);
        return;
    }
    location->missing = answer->missing;
    location->function_address = answer->function_address;
    locator->frames->count = 0;
    vector_append(locator->frames, answer->frames, answer->frame_count, sizeof *answer->frames);
}
