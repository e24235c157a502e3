/* Threads and goroutines, and their ids. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "dap/session.h"

/* Above every thread's id, which is at most 4,194,304. */
#define FIRST_GOROUTINE 10000000

/* The protocol's ids have 31 bits, and a server that has run for long is past that. */
#define GOROUTINE_IDS 2000000000

json_int_t id_of_thread(clew_target *target, const clew_thread *thread)
{
    const clew_thread *running =
        thread->goroutine ? thread : clew_target_goroutine_on(target, thread);
    return running ? (json_int_t)(FIRST_GOROUTINE + running->goroutine->id % GOROUTINE_IDS)
                   : thread->id;
}

const clew_thread *requested_thread(struct session *session, json_t *arguments)
{
    clew_target *target = stopped_target(session);
    uint64_t id = count_in(arguments, "threadId");
    const clew_thread *thread = session->stop.thread;
    if (thread && (uint64_t)id_of_thread(target, thread) == id)
        return thread;
    bool is_goroutine = id >= FIRST_GOROUTINE;
    for (size_t i = 0;
         (thread = (is_goroutine ? clew_target_goroutine : clew_target_thread)(target, i)); i++) {
        if ((uint64_t)(is_goroutine ? id_of_thread(target, thread) : thread->id) == id)
            return thread;
    }
    return refuse(session, "There is no thread %" PRIu64 ".", id);
}

static json_t *name_of_thread(const clew_thread *thread)
{
    const clew_goroutine *goroutine = thread->goroutine;
    if (!goroutine)
        return label_of_format("%s (%d)", thread->name ? thread->name : "thread", thread->id);
    return label_of_format("goroutine %" PRIu64 " [%s]", goroutine->id,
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

void announce_end_of_threads(struct session *session)
{
    for (void *first; (first = json_object_iter(session->live_threads));)
        announce_thread(session, (int)strtol(json_object_iter_key(first), NULL, 10), false);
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
