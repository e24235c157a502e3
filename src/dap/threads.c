/* Threads, their stacks, and modules. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "dap/session.h"

/* Above every thread's id, which is at most 4,194,304. */
#define FIRST_GOROUTINE 10000000

/* Of a stack that is asked for whole. */
#define MOST_FRAMES 10000

/* Counted beyond a page, which makes the total exact for most stacks. */
#define FRAMES_AHEAD 100

json_int_t id_of_thread(clew_target *target, const clew_thread *thread)
{
    const clew_thread *running =
        thread->goroutine ? thread : clew_target_goroutine_on(target, thread);
    return running ? (json_int_t)(FIRST_GOROUTINE + running->goroutine->id) : thread->id;
}

const clew_thread *requested_thread(struct session *session, json_t *arguments)
{
    clew_target *target = stopped_target(session);
    uint64_t id = count_in(arguments, "threadId");
    const clew_thread *thread = session->stop.thread;
    if (thread && (uint64_t)id_of_thread(target, thread) == id)
        return thread;
    if (id >= FIRST_GOROUTINE) {
        thread = clew_target_goroutine_by_id(target, id - FIRST_GOROUTINE);
    } else {
        for (size_t i = 0; (thread = clew_target_thread(target, i)) && (uint64_t)thread->id != id;
             i++)
            continue;
    }
    return thread ? thread : refuse(session, "There is no thread %" PRIu64 ".", id);
}

static json_t *name_of_thread(const clew_thread *thread)
{
    const clew_goroutine *goroutine = thread->goroutine;
    if (!goroutine)
        return text_of_format("%s (%d)", thread->name ? thread->name : "thread", thread->id);
    return text_of_format("goroutine %" PRIu64 " [%s]", goroutine->id,
                          goroutine->wait_reason ? goroutine->wait_reason : goroutine->state);
}

static void remember_thread(struct session *session, const clew_thread *thread, bool is_live)
{
    char key[16];
    snprintf(key, sizeof key, "%d", thread->id);
    if (is_live)
        put(session->live_threads, key, name_of_thread(thread));
    else
        json_object_del(session->live_threads, key);
}

void announce_thread(void *context, int thread_id, bool has_started)
{
    struct session *session = context;
    remember_thread(session, &(clew_thread){.id = thread_id}, has_started);
    wire_send_event(
        &session->wire, "thread",
        json_pack("{ss si}", "reason", has_started ? "started" : "exited", "threadId", thread_id));
}

void note_first_threads(struct session *session)
{
    json_object_clear(session->live_threads);
    const clew_thread *thread;
    for (size_t i = 0; (thread = clew_target_thread(stopped_target(session), i)); i++)
        remember_thread(session, thread, true);
}

static void add_thread(json_t *list, json_int_t id, json_t *name)
{
    json_array_append_new(list, json_pack("{sI so}", "id", id, "name", name));
}

/* Goroutines, less those of the runtime that are idle; then the threads that run none. */
json_t *on_threads(struct session *session, json_t *arguments)
{
    (void)arguments;
    clew_target *target = stopped_target(session);
    json_t *list = json_array();
    const clew_thread *thread;
    for (size_t i = 0; target && (thread = clew_target_goroutine(target, i)); i++) {
        if (!thread->goroutine->is_system || thread->id)
            add_thread(list, id_of_thread(target, thread), name_of_thread(thread));
    }
    for (size_t i = 0; target && (thread = clew_target_thread(target, i)); i++) {
        if (id_of_thread(target, thread) == thread->id)
            add_thread(list, thread->id, name_of_thread(thread));
    }
    const char *id;
    json_t *name;
    json_object_foreach(session->is_running ? session->live_threads : NULL, id, name)
        add_thread(list, strtol(id, NULL, 10), json_incref(name));
    return json_pack("{so}", "threads", list);
}

static json_t *describe_frame(struct session *session, clew_frame *frame, struct handle place)
{
    size_t index;
    const clew_stack_frame *described = clew_frame_describe(frame, &index);
    const clew_location *location = described ? described->location : NULL;
    clew_source_frame source = location && index < location->frame_count ? location->frames[index]
                                                                         : (clew_source_frame){0};
    uint64_t pc = clew_frame_pc(frame);
    json_t *object =
        json_pack("{sI so si si so}", "id", add_handle(session, place), "name",
                  source.function ? text_of(source.function) : text_of_address(pc), "line", 0,
                  "column", 0, "instructionPointerReference", text_of_address(pc));
    if (location && source.file && source.line) {
        add_source_place(session, object, location->module, source.file, source.line);
        put(object, "column",
            json_integer((source.column ? source.column - 1 : 0) +
                         (json_int_t)session->client.first_column));
    } else {
        put(object, "presentationHint", json_string("subtle"));
    }
    put(object, "moduleId", text_of(described ? described->module_path : NULL));
    return object;
}

/* Only the page is unwound, so until the end is seen the total is a promise of more. */
json_t *on_stack_trace(struct session *session, json_t *arguments)
{
    struct handle place = {HANDLE_FRAME, .thread = requested_thread(session, arguments)};
    if (!place.thread)
        return NULL;
    uint64_t first = count_in(arguments, "startFrame");
    uint64_t levels = count_in(arguments, "levels");
    if (levels == 0 || levels > MOST_FRAMES)
        levels = MOST_FRAMES;
    json_t *list = json_array();
    clew_frame *frame = context_of(session, &place).frame;
    for (; frame && place.depth < first + levels; place.depth++, frame = clew_frame_caller(frame)) {
        if (place.depth >= first)
            json_array_append_new(list, describe_frame(session, frame, place));
    }
    size_t total = place.depth;
    for (; frame && total < place.depth + FRAMES_AHEAD; frame = clew_frame_caller(frame))
        total++;
    return json_pack("{so sI}", "stackFrames", list, "totalFrames", (json_int_t)total);
}

static json_t *describe_scope(struct session *session, struct handle place, enum handle_kind kind)
{
    bool is_locals = kind == HANDLE_LOCALS;
    place.kind = kind;
    return json_pack("{ss ss sI sb}", "name", is_locals ? "Locals" : "Registers",
                     "presentationHint", is_locals ? "locals" : "registers", "variablesReference",
                     add_handle(session, place), "expensive", false);
}

json_t *on_scopes(struct session *session, json_t *arguments)
{
    struct handle place;
    if (!requested_handle(session, arguments, "frameId", &place))
        return NULL;
    return json_pack("{s[oo]}", "scopes", describe_scope(session, place, HANDLE_LOCALS),
                     describe_scope(session, place, HANDLE_REGISTERS));
}

json_t *on_modules(struct session *session, json_t *arguments)
{
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(stopped_target(session), &count);
    uint64_t first = count_in(arguments, "startModule");
    uint64_t most = count_in(arguments, "moduleCount");
    json_t *list = json_array();
    for (uint64_t i = first; i < count && (!most || i - first < most); i++) {
        const char *path = clew_module_path(modules[i].module);
        json_t *range =
            text_of_format("0x%" PRIx64 "-0x%" PRIx64, modules[i].start, modules[i].end);
        json_array_append_new(list, json_pack("{so so so so}", "id", text_of(path), "name",
                                              text_of(last_component(path)), "path", text_of(path),
                                              "addressRange", range));
    }
    return json_pack("{so sI}", "modules", list, "totalModules", (json_int_t)count);
}
