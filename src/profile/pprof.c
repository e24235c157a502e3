/* pprof's profile.proto. A site is a location, and ids are ours plus one. */
#include "profile/formats.h"
#include "profile/gzip.h"
#include "profile/protobuf.h"

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_DURATION = 10,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};
enum {
    TYPE_NAME = 1,
    TYPE_UNIT
};
enum {
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES,
    SAMPLE_LABEL
};
enum {
    LABEL_KEY = 1,
    LABEL_TEXT
};
enum {
    LOCATION_ID = 1,
    LOCATION_MAPPING,
    LOCATION_ADDRESS,
    LOCATION_LINE
};
enum {
    LINE_FUNCTION = 1,
    LINE_NUMBER
};
enum {
    FUNCTION_ID = 1,
    FUNCTION_NAME,
    FUNCTION_SYSTEM_NAME,
    FUNCTION_SOURCE
};
enum {
    MAPPING_ID = 1,
    MAPPING_LIMIT = 3,
    MAPPING_PATH = 5,
    MAPPING_BUILD_ID,
    MAPPING_HAS_FUNCTIONS,
    MAPPING_HAS_SOURCES,
    MAPPING_HAS_LINES,
    MAPPING_HAS_INLINED_CALLS,
};

struct pprof {
    const struct clew_profile *profile;
    struct writer *writer;
    struct arena *arena;
    struct vector message;
    struct vector part;
    struct table strings;   /* their indices, by their addresses */
    struct table functions; /* their ids, by the indices of name and source */
    struct vector events;   /* of const struct event *: those that have samples */
};

static void write_message(struct pprof *pprof, unsigned field, struct vector *message)
{
    write_field(pprof->writer, field, message->items, message->count);
    message->count = 0;
}

/* Fields may come in any order, so a string joins the table when it is first used. */
static uint64_t index_of(struct pprof *pprof, const char *text)
{
    uintptr_t index = text ? (uintptr_t)table_get(&pprof->strings, (uintptr_t)text) : 0;
    if (index || !text)
        return index;
    struct arena_mark mark = arena_mark(pprof->arena);
    const char *printable = printable_copy(text, pprof->arena);
    write_field(pprof->writer, PROFILE_STRING, printable, printable ? strlen(printable) : 0);
    arena_rewind(pprof->arena, mark);
    index = pprof->strings.count + 1;
    table_put(&pprof->strings, (uintptr_t)text, (void *)index, pprof->arena);
    return index;
}

static void write_type(struct pprof *pprof, const char *name, const char *unit)
{
    put_number(&pprof->message, TYPE_NAME, index_of(pprof, name));
    put_number(&pprof->message, TYPE_UNIT, index_of(pprof, unit));
    write_message(pprof, PROFILE_SAMPLE_TYPE, &pprof->message);
}

/* The first value counts the samples of all events, and then each event has one for its periods. */
static void write_types(struct pprof *pprof)
{
    const struct clew_profile *profile = pprof->profile;
    const char *shown = "samples";
    write_type(pprof, shown, "count");
    struct event *const *events = profile->recording.events.list.items;
    for (size_t i = 0; i < profile->recording.events.list.count; i++) {
        bool is_new = events[i]->label != NULL;
        for (size_t j = 0; is_new && j < i; j++)
            is_new = events[j]->label != events[i]->label;
        if (!is_new || !VECTOR_PUSH(&pprof->events, events[i]))
            continue;
        write_type(pprof, events[i]->name, events[i]->is_clock ? "nanoseconds" : "count");
        if (profile->request.by_period && pprof->events.count == 1)
            shown = events[i]->name;
    }
    put_number(&pprof->message, PROFILE_DEFAULT_SAMPLE_TYPE, index_of(pprof, shown));
    put_number(&pprof->message, PROFILE_DURATION, profile->last_time - profile->first_time);
    write_bytes(pprof->writer, pprof->message.items, pprof->message.count);
    pprof->message.count = 0;
}

static void put_label(struct pprof *pprof, const char *key, const struct site *label)
{
    put_number(&pprof->part, LABEL_KEY, index_of(pprof, key));
    put_number(&pprof->part, LABEL_TEXT, index_of(pprof, outermost_name(label)->text));
    put_part(&pprof->message, SAMPLE_LABEL, &pprof->part);
}

static void write_sample(struct pprof *pprof, const struct node *leaf)
{
    const struct node *nodes = pprof->profile->tree.nodes;
    struct site *const *sites = pprof->profile->sites.list.items;
    const struct node *thread = leaf;
    for (; nodes[thread->parent].parent != TREE_ROOT; thread = &nodes[thread->parent])
        put_varint(&pprof->part, 1 + (uint64_t)thread->key);
    put_part(&pprof->message, SAMPLE_LOCATIONS, &pprof->part);

    const struct site *event = sites[nodes[thread->parent].key];
    const struct event *const *events = pprof->events.items;
    put_varint(&pprof->part, leaf->own.samples);
    for (size_t i = 0; i < pprof->events.count; i++)
        put_varint(&pprof->part, events[i]->label == event ? leaf->own.period : 0);
    put_part(&pprof->message, SAMPLE_VALUES, &pprof->part);
    put_label(pprof, "comm", sites[thread->key]);
    if (pprof->events.count > 1)
        put_label(pprof, "event", event);
    write_message(pprof, PROFILE_SAMPLE, &pprof->message);
}

/* Addresses are offsets in the file, which are the same in every process. */
static void write_mapping(struct pprof *pprof, const struct code_file *file)
{
    struct vector *message = &pprof->message;
    const struct clew_module *module = file->sampled.module;
    put_number(message, MAPPING_ID, 1 + (uint64_t)file->id);
    put_number(message, MAPPING_LIMIT, UINT64_MAX);
    put_number(message, MAPPING_PATH, index_of(pprof, file->shown));
    put_number(message, MAPPING_BUILD_ID,
               index_of(pprof, module ? module->build_id : file->sampled.sought_build_id));
    /* Or pprof would look at whatever file has that path now. */
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINED_CALLS; field++)
        put_number(message, field, true);
    write_message(pprof, PROFILE_MAPPING, message);
}

static uint64_t function_of(struct pprof *pprof, const struct site_frame *frame)
{
    uint64_t name = index_of(pprof, frame->spelling->name->text);
    uint64_t source = index_of(pprof, frame->source);
    uintptr_t id = (uintptr_t)table_get(&pprof->functions, name << 32 | source);
    if (id)
        return id;
    id = pprof->functions.count + 1;
    table_put(&pprof->functions, name << 32 | source, (void *)id, pprof->arena);
    put_number(&pprof->part, FUNCTION_ID, id);
    put_number(&pprof->part, FUNCTION_NAME, name);
    put_number(&pprof->part, FUNCTION_SYSTEM_NAME, index_of(pprof, frame->spelling->raw));
    put_number(&pprof->part, FUNCTION_SOURCE, source);
    write_message(pprof, PROFILE_FUNCTION, &pprof->part);
    return id;
}

static void write_location(struct pprof *pprof, const struct site *site)
{
    put_number(&pprof->message, LOCATION_ID, 1 + (uint64_t)site->id);
    put_number(&pprof->message, LOCATION_MAPPING, site->file ? 1 + (uint64_t)site->file->id : 0);
    put_number(&pprof->message, LOCATION_ADDRESS, site->offset);
    for (size_t i = 0; i < site->frame_count; i++) {
        uint64_t function = function_of(pprof, &site->frames[i]);
        put_number(&pprof->part, LINE_FUNCTION, function);
        put_number(&pprof->part, LINE_NUMBER, site->frames[i].line);
        put_part(&pprof->message, LOCATION_LINE, &pprof->part);
    }
    write_message(pprof, PROFILE_LOCATION, &pprof->message);
}

/* pprof takes the first mapping for the program, which is mapped before its libraries. */
static void write_mappings(struct pprof *pprof, bool of_programs)
{
    const struct vector *list = &pprof->profile->sites.files;
    struct code_file *const *files = list->items;
    for (size_t i = 0; i < list->count; i++) {
        if (files[i]->has_sites && (files[i]->origin == ORIGIN_PROGRAM) == of_programs)
            write_mapping(pprof, files[i]);
    }
}

bool write_pprof(struct writer *writer, const struct clew_profile *profile, struct arena *scratch)
{
    struct pprof pprof = {.profile = profile, .writer = gzip_begin(writer, scratch)};
    if (!pprof.writer)
        return false;
    pprof.arena = scratch;
    pprof.message = pprof.part = pprof.events = vector_in(scratch);
    write_field(pprof.writer, PROFILE_STRING, "", 0);
    write_types(&pprof);
    for (uint32_t i = 1; i < profile->tree.count; i++) {
        if (profile->tree.nodes[i].own.samples)
            write_sample(&pprof, &profile->tree.nodes[i]);
    }
    write_mappings(&pprof, true);
    write_mappings(&pprof, false);
    struct site *const *sites = profile->sites.list.items;
    for (size_t i = 0; i < profile->sites.list.count; i++) {
        if (outermost_name(sites[i])->origin != ORIGIN_LABEL)
            write_location(&pprof, sites[i]);
    }
    gzip_end(pprof.writer);
    return !scratch->exhausted;
}
