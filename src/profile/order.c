#include "profile/order.h"

#include "base/sort.h"

/* Where perf marks no rounds, or its buffers were vast, memory must be bounded all the same. */
#define LARGEST_ROUND (128 * MIB)

/* The files of --threads have no rounds. Read abreast, they are seldom this far out of order. */
#define ROUND_OF_PARTS (8 * MIB)

void order_open(struct order *order, struct recording *recording)
{
    *order = (struct order){.recording = recording, .queue = vector_in(recording->arena)};
}

void order_close(struct order *order)
{
    arena_release(&order->rounds[0]);
    arena_release(&order->rounds[1]);
    arena_release(&order->scratch);
}

bool order_had_memory(const struct order *order)
{
    return !order->rounds[0].exhausted && !order->rounds[1].exhausted &&
           !order->scratch.exhausted && !order->queue.arena->exhausted;
}

/* The one that is furthest behind, or NULL when all are over. */
static struct recording_part *next_part(const struct recording *recording)
{
    struct recording_part *parts = recording->parts.items;
    struct recording_part *next = NULL;
    for (size_t i = 0; i < recording->parts.count; i++) {
        if (!parts[i].is_over && (!next || parts[i].time < next->time))
            next = &parts[i];
    }
    return next;
}

static struct record *keep_record(struct record record, struct arena *arena)
{
    struct span body = cursor_rest(&record.body);
    body.data = arena_copy(arena, body.data, body.size);
    record.body = cursor_over(body, record.body.big_endian);
    return arena_copy(arena, &record, sizeof record);
}

/* Returns about how much memory it takes. */
static size_t enqueue(struct order *order, struct recording_part *part, const struct record *record)
{
    struct arena *arena = &order->rounds[order->round];
    struct event *event = events_author(&order->recording->events, record);
    struct timed_record timed = {.time = part->time};
    struct sample sample;
    if (record->type != RECORD_SAMPLE) {
        event_time_of(event, record, &timed.time);
        timed.record = keep_record(*record, arena);
    } else if (event && sample_decode(&sample, event, record)) {
        timed.time = event->fields & SAMPLE_TIME ? sample.time : timed.time;
        timed.sample = sample_keep(&sample, arena);
    } else {
        order->damaged_samples++;
    }
    if (!timed.sample && !timed.record)
        return 0;
    part->time = timed.time = timed.time == UINT64_MAX ? 0 : timed.time;
    order->latest = max_u64(order->latest, timed.time);
    VECTOR_PUSH(&order->queue, timed);
    return cursor_left(&record->body) + sizeof sample;
}

/* `earlier` is the latest time of the rounds before. */
static void read_round(struct order *order, uint64_t earlier)
{
    struct recording *recording = order->recording;
    bool has_parts = recording->parts.count > 1;
    for (size_t size = 0; size < LARGEST_ROUND;) {
        struct recording_part *part = next_part(recording);
        order->is_over = !part;
        if (!part || (has_parts && size >= ROUND_OF_PARTS && part->time > earlier))
            return;
        struct record record;
        if (!recording_next(recording, part, &record))
            continue;
        if (record.type == RECORD_FINISHED_ROUND && !has_parts)
            return;
        if (record.type < RECORD_ATTR)
            size += enqueue(order, part, &record);
    }
}

static void refill(struct order *order)
{
    struct vector *queue = &order->queue;
    const size_t item_size = sizeof(struct timed_record);
    vector_remove(queue, 0, order->ready, item_size);
    order->round ^= 1;
    arena_rewind(&order->rounds[order->round], (struct arena_mark){0});

    uint64_t earlier = order->latest;
    read_round(order, earlier);
    order->recording->last_time = max_u64(order->recording->last_time, order->latest);
    sort_by_key(queue->items, queue->count, item_size, &order->scratch);
    arena_rewind(&order->scratch, (struct arena_mark){0});
    order->next = 0;
    order->ready =
        count_at_most(queue->items, queue->count, item_size, order->is_over ? UINT64_MAX : earlier);
}

const struct timed_record *order_next(struct order *order)
{
    while (order->next == order->ready) {
        if (order->is_over)
            return NULL;
        refill(order);
        if (!order_had_memory(order))
            return NULL;
    }
    return (const struct timed_record *)order->queue.items + order->next++;
}
