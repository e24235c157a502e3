#include "profile/events.h"

#include "base/writer.h"

enum event_type {
    EVENT_HARDWARE,
    EVENT_SOFTWARE,
    EVENT_TRACEPOINT,
};

enum attribute_flag {
    FLAG_INHERITED = 1,
    FLAG_FREQUENCY = 10,
    FLAG_STAMPS_ALL = 18,
    FLAG_OVERWRITES = 27,
};

#define UPDATE_NAME 2
#define NANOSECONDS_PER_SECOND 1000000000

/* perf writes the names last, so a recording that was cut off has only numbers. */
static const char *name_by_number(uint32_t type, uint64_t config, struct arena *arena)
{
    static const char *const hardware[] = {
        "cycles",
        "instructions",
        "cache-references",
        "cache-misses",
        "branches",
        "branch-misses",
        "bus-cycles",
        "stalled-cycles-frontend",
        "stalled-cycles-backend",
        "ref-cycles",
    };
    static const char *const software[] = {
        "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
        "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy",
    };
    if (type == EVENT_HARDWARE && config < COUNT_OF(hardware))
        return hardware[config];
    if (type == EVENT_SOFTWARE && config < COUNT_OF(software))
        return software[config];
    char name[48];
    struct writer writer = writer_to_string(name, sizeof name);
    write_string(&writer, "event-");
    write_decimal(&writer, type);
    write_char(&writer, '-');
    write_hex(&writer, config, 1);
    return arena_strdup(arena, writer_string(&writer));
}

/* An older attribute is shorter, and the cursor gives the zeros that it stands for. */
static struct event read_attribute(struct cursor cursor, struct arena *arena)
{
    struct event event = {0};
    uint32_t type = cursor_u32(&cursor);
    cursor_u32(&cursor); /* its size */
    uint64_t config = cursor_u64(&cursor);
    uint64_t period = cursor_u64(&cursor);
    event.fields = cursor_u64(&cursor);
    event.counter_fields = cursor_u64(&cursor);
    uint64_t flags = cursor_u64(&cursor);
    cursor_skip(&cursor, 3 * sizeof(uint64_t)); /* when to wake, and more of `config` */
    event.branch_fields = cursor_u64(&cursor);
    event.register_mask = cursor_u64(&cursor);
    event.copy_size = cursor_u32(&cursor);
    cursor_skip(&cursor, 2 * sizeof(uint64_t)); /* its clock, other registers, a watermark */
    event.longest_chain = cursor_u16(&cursor);

    unsigned flip = cursor.big_endian ? 63 : 0; /* the flags are bit-fields */
    event.stamps_all = flags >> (FLAG_STAMPS_ALL ^ flip) & 1;
    event.overwrites = flags >> (FLAG_OVERWRITES ^ flip) & 1;
    event.counts_by_thread = flags >> (FLAG_INHERITED ^ flip) & 1;
    event.is_tracepoint = type == EVENT_TRACEPOINT;
    event.is_clock = type == EVENT_SOFTWARE && config <= 1;
    /* The kernel turns a clock's frequency into a period. Any other event's keeps changing. */
    if (flags >> (FLAG_FREQUENCY ^ flip) & 1)
        period = event.is_clock && period ? NANOSECONDS_PER_SECOND / period : 1;
    event.period = period;
    event.name = name_by_number(type, config, arena);
    return event;
}

void events_add(struct events *events, struct cursor attribute, struct cursor ids)
{
    struct arena *arena = events->list.arena;
    struct event read = read_attribute(attribute, arena);
    struct event *event = read.name ? arena_copy(arena, &read, sizeof read) : NULL;
    if (!event || !VECTOR_PUSH(&events->list, event))
        return;
    while (cursor_left(&ids) >= sizeof(uint64_t)) {
        struct counter *counter =
            arena_copy(arena, &(struct counter){.event = event}, sizeof *counter);
        if (!counter || !table_put(&events->counters_by_id, cursor_u64(&ids), counter, arena))
            return;
    }
}

uint64_t counter_advance(struct counter *counter, uint32_t tid, uint64_t value, struct arena *arena)
{
    uint32_t key = counter->event->counts_by_thread ? tid : 0;
    uint64_t *last = table_get(&counter->last_values, key);
    if (!last && (!(last = ARENA_NEW(arena, uint64_t)) ||
                  !table_put(&counter->last_values, key, last, arena)))
        return 0;
    /* A new thread may have the id of an old one, and starts from zero. */
    uint64_t advance = value >= *last ? value - *last : value;
    *last = value;
    return advance;
}

const char *take_padded_string(struct cursor *cursor)
{
    struct cursor padded = cursor_take(cursor, cursor_u32(cursor));
    return cursor_string(&padded);
}

static void rename_event(struct events *events, struct event *event, const char *name)
{
    if (*name && (name = arena_strdup(events->list.arena, name)))
        event->name = name;
}

void events_describe(struct events *events, struct cursor descriptions)
{
    struct event **list = events->list.items;
    uint32_t count = cursor_u32(&descriptions);
    uint32_t attribute_size = cursor_u32(&descriptions);
    for (size_t i = 0; count == events->list.count && i < count; i++) {
        cursor_skip(&descriptions, attribute_size);
        uint64_t id_count = cursor_u32(&descriptions);
        rename_event(events, list[i], take_padded_string(&descriptions));
        cursor_skip(&descriptions, id_count * sizeof(uint64_t));
    }
}

void events_update(struct events *events, struct cursor update)
{
    uint64_t kind = cursor_u64(&update);
    struct counter *counter = table_get(&events->counters_by_id, cursor_u64(&update));
    if (counter && kind == UPDATE_NAME)
        rename_event(events, counter->event, cursor_string(&update));
}

static uint64_t size_of_fields(uint64_t fields)
{
    return (uint64_t)__builtin_popcountll(fields) * sizeof(uint64_t);
}

/* A field of those that end a record, given the ones that come after it. */
static uint64_t read_from_end(struct cursor body, uint64_t later_fields)
{
    cursor_skip(&body, cursor_left(&body) - size_of_fields(later_fields) - sizeof(uint64_t));
    return cursor_u64(&body);
}

/* perf sees to it that all events have the id in the same place. */
static uint64_t id_in(const struct record *record, uint64_t fields)
{
    struct cursor body = record->body;
    if (fields & SAMPLE_IDENTIFIER)
        fields = 0;
    if (record->type != RECORD_SAMPLE)
        return read_from_end(body, fields & (SAMPLE_STREAM_ID | SAMPLE_CPU));
    cursor_skip(&body,
                size_of_fields(fields & (SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDRESS)));
    return cursor_u64(&body);
}

struct event *events_author(const struct events *events, const struct record *record)
{
    struct event *first = events->list.count ? *(struct event **)events->list.items : NULL;
    if (events->list.count <= 1 || !(first->fields & (SAMPLE_ID | SAMPLE_IDENTIFIER)) ||
        (record->type != RECORD_SAMPLE && !first->stamps_all))
        return first;
    uint64_t id = id_in(record, first->fields);
    const struct counter *counter = table_get(&events->counters_by_id, id);
    /* The records that perf makes up have no id. */
    return counter ? counter->event : id == 0 ? first : NULL;
}

bool event_time_of(const struct event *event, const struct record *record, uint64_t *time)
{
    if (!event || !event->stamps_all || !(event->fields & SAMPLE_TIME))
        return false;
    uint64_t later = SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_IDENTIFIER;
    *time = read_from_end(record->body, event->fields & later);
    return true;
}
