#include "profile/reading.h"

#include "base/error.h"

#define RECORDS_PER_PROGRESS 256

struct reading {
    struct clew_profile *profile;
    struct script *script; /* or NULL */
};

static const char *find_build_id(const void *recording, const char *path)
{
    return recording_build_id(recording, path);
}

/* A pipe has described its machine by the time that its first record is due. */
static bool prepare(struct clew_profile *profile)
{
    const struct recording *recording = &profile->recording;
    const struct arch *arch = arch_for_machine(recording_machine(recording));
    profile->can_unwind = arch != NULL;
    profile->arch = arch ? arch : &arch_x86_64;
    struct clew_sampler *sampler =
        sampler_new(profile->arch, recording->big_endian, &profile->files, &profile->options, NULL);
    if (!sampler || !space_begin_visit(sampler->space, NULL)) {
        clew_sampler_free(sampler);
        return false;
    }
    profile->sampler = sampler;
    struct sampled_files *files = &sampler->files;
    files->sampled_until = recording->written;
    files->find_build_id = find_build_id;
    files->context = recording;

    struct sites *sites = &profile->sites;
    profile->tasks = (struct tasks){.recording = recording,
                                    .sites = sites,
                                    .files = files,
                                    .kernel = &profile->kernel,
                                    .kernel_mappings = vector_in(&profile->arena)};
    profile->nowhere =
        sites_file(sites, files, &(struct sampled_file){.path = "[unknown]"}, ORIGIN_NOWHERE);
    profile->whole_kernel =
        sites_file(sites, files, &(struct sampled_file){.path = KERNEL_NAME}, ORIGIN_KERNEL);
    profile->truncated = sites_label(sites, "[truncated]", ORIGIN_CUT);
    profile->incomplete = sites_label(sites, "[incomplete]", ORIGIN_CUT);
    return !profile->arena.exhausted;
}

/* "cycles" is also "cycles:u", and "cpu_core/cycles/". */
static bool is_named(const struct event *event, const char *wanted)
{
    size_t size = strlen(wanted);
    const char *slash = strchr(event->name, '/');
    const char *const starts[] = {event->name, slash ? slash + 1 : event->name};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (strncmp(starts[i], wanted, size) == 0 && strchr(":/,", starts[i][size]))
            return true;
    }
    return false;
}

static bool is_wanted(struct clew_profile *profile, struct event *event)
{
    if (LIKELY(event->label) || event->is_unwanted)
        return !event->is_unwanted;
    event->is_unwanted = profile->request.event && !is_named(event, profile->request.event);
    if (!event->is_unwanted)
        event->label = sites_label(&profile->sites, event->name, ORIGIN_LABEL);
    return event->label != NULL;
}

static bool add_to_tree(struct clew_profile *profile, const struct sample *sample,
                        const struct site *thread)
{
    struct tree *tree = &profile->tree;
    struct site *const *stack = profile->stack.items;
    uint32_t node =
        tree_child(tree, tree_child(tree, TREE_ROOT, sample->event->label->id), thread->id);
    for (size_t i = profile->stack.count; i-- > 0;)
        node = tree_child_at(tree, profile->stack.count - i, node, stack[i]->id);
    if (!tree->exhausted)
        weight_add(&tree->nodes[node].own, (struct weight){1, sample->period});
    return !tree->exhausted;
}

/* `recorded` is what the stack is read from, and `counted` what it is put down to. */
static bool count_sample(struct reading *reading, const struct sample *recorded,
                         const struct sample *counted)
{
    struct clew_profile *profile = reading->profile;
    clew_profile_summary *summary = &profile->summary;
    if (!is_wanted(profile, counted->event))
        return true;
    if (summary->samples++ == 0) {
        kernel_identify(&profile->kernel, &profile->recording);
        profile->sampler->files.is_this_kernel = profile->kernel.is_running;
        profile->first_time = counted->time;
    }
    profile->last_time = max_u64(profile->last_time, counted->time);
    if (recorded->event->fields & SAMPLE_STACK)
        summary->copy_size = recorded->event->copy_size;
    struct site *thread = tasks_thread_label(&profile->tasks, counted->tid);
    clew_sample_end end;
    if (!thread || !stack_of_sample(profile, recorded, &end))
        return false;
    summary->ends[end]++;
    return reading->script ? script_add(reading->script, counted, thread)
                           : add_to_tree(profile, counted, thread);
}

/* A group's leader may sample for all: each counter that has moved since then has a sample. */
static bool take_sample(struct reading *reading, const struct sample *sample)
{
    if (LIKELY(cursor_at_end(&sample->counters)) || !(sample->event->counter_fields & COUNTER_ID))
        return count_sample(reading, sample, sample);
    struct clew_profile *profile = reading->profile;
    struct sample rest = *sample;
    for (uint64_t id, value; sample_next_counter(&rest, &id, &value);) {
        struct counter *counter = table_get(&profile->recording.events.counters_by_id, id);
        if (!counter)
            continue;
        struct sample counted = *sample;
        counted.event = counter->event;
        counted.period = counter_advance(counter, sample->tid, value, &profile->arena);
        if (counted.period && !count_sample(reading, sample, &counted))
            return false;
    }
    return true;
}

/* perf makes up records for what is already there: as it begins, or with --overwrite as it ends. */
static uint64_t time_of_made_up(const struct recording *recording, const struct record *record)
{
    const struct event *event = events_author(&recording->events, record);
    return event && event->overwrites ? UINT64_MAX : 0;
}

static void take_record(struct clew_profile *profile, const struct record *record, uint64_t time)
{
    struct cursor body = record->body;
    if (record->type == RECORD_LOST) {
        cursor_u64(&body); /* the counter */
        profile->lost_records += cursor_u64(&body);
    } else if (record->type == RECORD_LOST_SAMPLES && !(record->misc & MISC_LOST_TO_FILTER)) {
        profile->lost_samples += cursor_u64(&body);
    } else {
        tasks_follow(&profile->tasks, record,
                     time ? time : time_of_made_up(&profile->recording, record));
    }
}

static bool take_all(struct reading *reading)
{
    struct clew_profile *profile = reading->profile;
    const struct timed_record *next;
    for (size_t count = 1; (next = order_next(&profile->order)); count++) {
        if (UNLIKELY(!profile->sampler) && !prepare(profile))
            return false;
        if (next->record)
            take_record(profile, next->record, next->time);
        else if (!take_sample(reading, next->sample))
            return false;
        if (count % RECORDS_PER_PROGRESS == 0)
            tell_progress(profile, (clew_profile_progress){0});
        if (reading->script && reading->script->writer->failed)
            return true;
    }
    bool had_memory = order_had_memory(&profile->order);
    order_close(&profile->order);
    return had_memory && (reading->script ? script_flush(reading->script)
                                          : name_sites(profile, !profile->request.no_inline));
}

/* What is no fault of the recording's is a failure, and not a part that is missing. */
static bool check_streams(const struct recording *recording, clew_error *error)
{
    const struct recording_part *parts = recording->parts.items;
    for (size_t i = 0; i < recording->parts.count; i++) {
        if (parts[i].stream.stop.status && parts[i].stream.stop.status != CLEW_ERROR_CORRUPT)
            return fail_with(error, parts[i].stream.stop);
    }
    return true;
}

static bool check_event(struct clew_profile *profile, clew_error *error)
{
    const struct vector *list = &profile->recording.events.list;
    struct event *const *events = list->items;
    const char *names = "it has";
    for (size_t i = 0; profile->request.event && names && i < list->count; i++) {
        if (is_named(events[i], profile->request.event))
            return true;
        if (i < 16)
            names = ARENA_CONCAT(&profile->arena, names, i ? ", " : " ", events[i]->name);
    }
    return !profile->request.event ||
           fail_with(error,
                     (clew_error){.status = CLEW_ERROR_ARGUMENT,
                                  .what = "has no event of that name",
                                  .remedy = names ? printable_copy(names, &profile->arena) : NULL});
}

bool read_profile(struct clew_profile *profile, struct script *script, clew_error *error)
{
    /* A pipe has not named its events yet. */
    if (profile->recording.events.list.count && !check_event(profile, error))
        return false;
    struct reading reading = {profile, script};
    bool had_memory = take_all(&reading);
    tell_progress(profile, (clew_profile_progress){.is_over = true});
    summarize(profile);
    if (profile->sampler)
        had_memory &= space_end_visit(profile->sampler->space, NULL);
    if (!had_memory || profile->arena.exhausted)
        return fail_no_memory(error);
    return check_streams(&profile->recording, error) && check_event(profile, error);
}
