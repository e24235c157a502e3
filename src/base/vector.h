/* An array that grows in an arena. Pushing may move the items. */
#pragma once

#include "base/arena.h"

struct vector {
    struct arena *arena;
    void *items;
    size_t count;
    size_t capacity;
};

static inline struct vector vector_in(struct arena *arena)
{
    return (struct vector){.arena = arena};
}

static inline bool vector_reserve(struct vector *vector, size_t capacity, size_t item_size)
{
    if (capacity <= vector->capacity)
        return true;
    size_t size = capacity <= SIZE_MAX / item_size ? capacity * item_size : SIZE_MAX;
    void *items = arena_resize(vector->arena, vector->items, vector->capacity * item_size, size);
    if (!items)
        return false;
    vector->items = items;
    vector->capacity = capacity;
    return true;
}

/* False when there is no memory, which the arena also remembers. */
static ALWAYS_INLINE bool vector_push(struct vector *vector, const void *item, size_t item_size)
{
    if (UNLIKELY(vector->count == vector->capacity) &&
        !vector_reserve(vector, max_u64(2 * vector->capacity, 16), item_size))
        return false;
    memcpy((uint8_t *)vector->items + vector->count++ * item_size, item, item_size);
    return true;
}

#define VECTOR_PUSH(vector, item) vector_push(vector, &(item), sizeof(item))

static inline bool vector_append(struct vector *vector, const void *items, size_t count,
                                 size_t item_size)
{
    size_t needed = vector->count + count;
    if (needed > vector->capacity && !vector_reserve(vector, 2 * needed, item_size))
        return false;
    if (count)
        memcpy((uint8_t *)vector->items + vector->count * item_size, items, count * item_size);
    vector->count = needed;
    return true;
}

/* A writer's sink, for a vector of char. */
static inline bool vector_sink(void *text, const char *bytes, size_t size)
{
    return vector_append(text, bytes, size, 1);
}

static inline bool vector_insert(struct vector *vector, size_t index, const void *item,
                                 size_t item_size)
{
    if (!vector_push(vector, item, item_size))
        return false;
    uint8_t *place = (uint8_t *)vector->items + index * item_size;
    memmove(place + item_size, place, (vector->count - 1 - index) * item_size);
    memcpy(place, item, item_size);
    return true;
}

#define VECTOR_INSERT(vector, index, item) vector_insert(vector, index, &(item), sizeof(item))

static inline void vector_remove(struct vector *vector, size_t index, size_t count,
                                 size_t item_size)
{
    if (count == 0)
        return;
    uint8_t *place = (uint8_t *)vector->items + index * item_size;
    vector->count -= count;
    memmove(place, place + count * item_size, (vector->count - index) * item_size);
}

/* A copy of the items, of their exact size, in a longer-lived arena. */
#define VECTOR_FREEZE(vector, type, arena) \
    ((type *)arena_copy(arena, (vector)->items, (vector)->count * sizeof(type)))
