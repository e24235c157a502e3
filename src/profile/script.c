/* Every sample as `perf script` prints it, down to its spaces, since tools parse that. */
#include "profile/formats.h"
#include "profile/numbers.h"

#define FRAMES_PER_BATCH (256 * KIB)
#define FEW_FRAMES (16 * KIB)
#define ADDRESS_WIDTH 16

struct waiting_sample {
    const struct event *event;
    const struct site *thread;
    uint32_t tid;
    uint32_t cpu;
    uint64_t time;
    uint64_t period;
    uint64_t ip;
    size_t frame_count;
};

static void write_address(struct writer *writer, uint64_t address)
{
    write_padding(writer, digits_in(address, 16), ADDRESS_WIDTH);
    write_hex_digits(writer, address, 1);
    write_char(writer, ' ');
}

static const char *place_of(const struct site *site, size_t index)
{
    return index + 1 < site->frame_count ? "inlined" : site->file ? site->file->shown : "[unknown]";
}

static void write_function(struct writer *writer, const struct site *site, size_t index)
{
    const struct spelling *spelling = site->frames[index].spelling;
    write_string(writer, spelling->raw ? spelling->name->text : "[unknown]");
    if (spelling->raw && site->file) {
        write_char(writer, '+');
        write_hex(writer, site->address + site->is_after_call - site->symbol_address, 1);
    }
    write_string(writer, " (");
    write_string(writer, place_of(site, index));
    write_string(writer, ")\n");
}

static NEVER_INLINE bool prepare_lines(struct site *site, struct arena *arena)
{
    const size_t rest_of_line = 64;
    size_t room = 1;
    for (size_t i = 0; i < site->frame_count; i++)
        room +=
            strlen(site->frames[i].spelling->name->text) + strlen(place_of(site, i)) + rest_of_line;
    char *text = arena_alloc(arena, room);
    if (!text)
        return false;
    struct writer writer = writer_to_string(text, room);
    for (size_t i = 0; i < site->frame_count; i++) {
        write_char(&writer, '\t');
        write_address(&writer, site->file ? site->offset + site->is_after_call : UINT64_MAX);
        write_function(&writer, site, i);
    }
    site->script = (struct span){arena_resize(arena, text, room, writer.used), writer.used};
    return true;
}

static bool has_stacks(const struct event *event)
{
    return event->fields & (SAMPLE_CHAIN | SAMPLE_STACK);
}

static void write_heading(struct writer *writer, const struct waiting_sample *sample,
                          size_t event_width)
{
    const uint64_t second = 1000000000;
    const struct event *event = sample->event;
    const char *thread = outermost_name(sample->thread)->text;
    write_padding(writer, strlen(thread), has_stacks(event) ? 0 : 16);
    write_string(writer, thread);
    write_char(writer, ' ');
    if (sample->tid == UINT32_MAX)
        write_string(writer, "   -1");
    else
        write_in_column(writer, sample->tid, 5);
    write_char(writer, ' ');
    if (event->fields & SAMPLE_CPU) {
        write_char(writer, '[');
        write_with_zeros(writer, sample->cpu, 3);
        write_string(writer, "] ");
    }
    if (event->fields & SAMPLE_TIME) {
        write_in_column(writer, sample->time / second, 5);
        write_char(writer, '.');
        write_with_zeros(writer, sample->time % second / 1000, 6);
        write_string(writer, ": ");
    }
    if (!event->is_tracepoint) {
        write_in_column(writer, sample->period, 10);
        write_char(writer, ' ');
    }
    const char *name = outermost_name(event->label)->text;
    write_padding(writer, strlen(name), event_width);
    write_string(writer, name);
    write_string(writer, ": ");
}

static size_t widest_event_name(const struct events *events)
{
    struct event *const *list = events->list.items;
    size_t width = 0;
    for (size_t i = 0; i < events->list.count; i++)
        width = max_u64(width, strlen(list[i]->name));
    return width;
}

/* A sample with no stack has one line, for its symbol. */
static bool shows_inlines(const struct clew_profile *profile)
{
    struct event *const *events = profile->recording.events.list.items;
    for (size_t i = 0; i < profile->recording.events.list.count; i++) {
        if (has_stacks(events[i]))
            return !profile->request.no_inline;
    }
    return false;
}

static bool write_stack(struct script *script, struct site *const *sites, size_t count)
{
    write_char(script->writer, '\n');
    for (size_t i = 0; i < count; i++) {
        struct site *site = sites[i];
        if (UNLIKELY(!site->script.size) && !prepare_lines(site, &script->profile->arena))
            return false;
        write_bytes(script->writer, site->script.data, site->script.size);
    }
    write_char(script->writer, '\n');
    return true;
}

bool script_flush(struct script *script)
{
    if (!name_sites(script->profile, shows_inlines(script->profile)))
        return false;
    size_t event_width = widest_event_name(&script->profile->recording.events);
    const struct waiting_sample *samples = script->samples.items;
    struct site *const *sites = script->sites.items;
    for (size_t i = 0; i < script->samples.count; sites += samples[i++].frame_count) {
        write_heading(script->writer, &samples[i], event_width);
        if (!has_stacks(samples[i].event)) {
            write_char(script->writer, ' ');
            write_address(script->writer, samples[i].ip);
            write_function(script->writer, sites[0], sites[0]->frame_count - 1);
        } else if (!write_stack(script, sites, samples[i].frame_count)) {
            return false;
        }
    }
    script->samples.count = script->sites.count = 0;
    return true;
}

bool script_add(struct script *script, const struct sample *sample, struct site *thread)
{
    const struct vector *stack = &script->profile->stack;
    struct vector *sites = &script->sites;
    /* A sample takes as much memory as several frames. */
    size_t held = sites->count + script->samples.count * 8;
    if (held + stack->count > FRAMES_PER_BATCH && !script_flush(script))
        return false;
    struct waiting_sample waiting = {sample->event, thread,         sample->tid, sample->cpu,
                                     sample->time,  sample->period, sample->ip,  stack->count};
    /* A small recording is spared the huge page that a whole batch takes. */
    size_t needed = sites->count + stack->count;
    size_t room = needed <= FEW_FRAMES ? FEW_FRAMES : max_u64(FRAMES_PER_BATCH, needed);
    return vector_reserve(sites, room, sizeof(struct site *)) &&
           VECTOR_PUSH(&script->samples, waiting) &&
           vector_append(sites, stack->items, stack->count, sizeof(struct site *));
}
