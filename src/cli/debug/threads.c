/* Threads, by the small numbers that they get in the order in which they are seen. */
#include <stdlib.h>
#include <string.h>

#include "cli/debug/frames.h"
#include "cli/debug/input.h"
#include "cli/debug/values.h"
#include "cli/grow_array.h"

struct known_thread {
    int number;
    int id;
    const clew_thread *thread; /* at this stop */
};

static struct known_thread *known_by_id(const struct session *session, int id)
{
    for (size_t i = session->thread_count; i--;) {
        if (session->threads[i].id == id)
            return &session->threads[i];
    }
    return NULL;
}

static struct known_thread *add_thread(struct session *session, int id)
{
    struct known_thread *known = known_by_id(session, id);
    if (known)
        return known;
    session->threads = grow_array(session->threads, session->thread_count, sizeof *known);
    known = &session->threads[session->thread_count++];
    *known = (struct known_thread){.number = ++session->last_thread_number, .id = id};
    return known;
}

void note_thread(void *context, int thread_id, bool has_started)
{
    struct session *session = context;
    struct known_thread *known = known_by_id(session, thread_id);
    if (!is_running(session) || has_started == (known != NULL))
        return;
    if (has_started)
        add_thread(session, thread_id);
    else
        remove_item(session->threads, &session->thread_count, (size_t)(known - session->threads),
                    sizeof *known);
    if (session->settings.prints_thread_events && !session->is_go &&
        thread_id != session->program.pid) {
        say(has_started ? "[New LWP %d]\n" : "[LWP %d exited]\n", thread_id);
        say_flush();
    }
}

void note_all_threads(struct session *session)
{
    clew_target *target = current_target(session);
    for (size_t i = 0; i < session->thread_count; i++)
        session->threads[i].thread = NULL;
    const clew_thread *thread;
    for (size_t i = 0; (thread = clew_target_thread(target, i)); i++) {
        bool is_in_place = i < session->thread_count && session->threads[i].id == thread->id;
        (is_in_place ? &session->threads[i] : add_thread(session, thread->id))->thread = thread;
    }
    for (size_t i = session->thread_count; i--;) {
        if (!session->threads[i].thread)
            remove_item(session->threads, &session->thread_count, i, sizeof *session->threads);
    }
}

int thread_number(const struct session *session, int thread_id)
{
    const struct known_thread *known = known_by_id(session, thread_id);
    return known ? known->number : 0;
}

bool take_thread(struct session *session, const char **text, int *thread_id)
{
    int64_t number;
    if (!take_integer(session, text, &number))
        return false;
    for (size_t i = 0; i < session->thread_count; i++) {
        if (session->threads[i].number == number) {
            *thread_id = session->threads[i].id;
            return true;
        }
    }
    return fail("Unknown thread %" PRId64 ".", number);
}

static const char *target_id(const clew_thread *thread)
{
    return thread->name ? scratch_format("LWP %d \"%s\"", thread->id, thread->name)
                        : scratch_format("LWP %d", thread->id);
}

bool info_threads(struct session *session, const char *text)
{
    struct numbers chosen;
    if (!take_numbers(session, text, &chosen))
        return false;
    int width = 0;
    for (size_t i = 0; i < session->thread_count; i++) {
        int size = (int)strlen(target_id(session->threads[i].thread));
        if (size > width && is_among(&chosen, session->threads[i].number))
            width = size;
    }
    if (!width) {
        say(*text ? "No threads match '%s'.\n" : "No threads.%s\n", text);
        return true;
    }
    width = width < 17 ? 17 : width;
    say("  Id   %-*s Frame \n", width, "Target Id");
    for (size_t i = 0; i < session->thread_count && !is_cancelled(); i++) {
        const struct known_thread *known = &session->threads[i];
        if (!is_among(&chosen, known->number))
            continue;
        say("%c %-4d %-*s ", session->thread && known->id == session->thread->id ? '*' : ' ',
            known->number, width, target_id(known->thread));
        say_frame(session, innermost_frame(session, known->thread), NO_LEVEL);
    }
    return true;
}

bool run_in_frame(struct session *session, const clew_thread *thread, size_t level,
                  const char *command)
{
    const clew_thread *selected = session->thread;
    size_t selected_level = session->level;
    uint64_t epoch = session->epoch;
    session->thread = thread;
    session->level = level;
    bool is_done = execute(session, command);
    if (session->epoch == epoch) {
        session->thread = selected;
        session->level = selected_level;
    }
    return is_done;
}

static bool apply(struct session *session, const char *text)
{
    struct numbers chosen = {0};
    bool is_ascending = !take_name(&text, "all", 3);
    if (is_ascending) {
        size_t size = strspn(text, "0123456789- \t");
        while (size && strchr("- \t", text[size - 1]))
            size--;
        if (!size)
            return fail("Please specify a thread ID list");
        if (!take_numbers(session, scratch_copy(text, size), &chosen))
            return false;
        text = skip_spaces(text + size);
    }
    struct apply_flags flags = {0};
    do
        is_ascending |= take_flag(&text, "ascending");
    while (take_apply_flag(&text, &flags));
    if (!*text)
        return fail("Please specify a command at the end of 'thread apply'");
    /* By place and not by pointer, since the command may let the program run. */
    for (size_t i = 0, count = session->thread_count; i < count && session->flow == FLOW_ON; i++) {
        size_t index = is_ascending ? i : count - 1 - i;
        if (index >= session->thread_count || !is_among(&chosen, session->threads[index].number))
            continue;
        const struct known_thread *known = &session->threads[index];
        if (!flags.is_quiet)
            say("\nThread %d (%s):\n", known->number, target_id(known->thread));
        if (is_cancelled() || !(run_in_frame(session, known->thread, 0, text) || flags.goes_on))
            return false;
    }
    return true;
}

bool do_thread(struct session *session, const char *text)
{
    if (take_name(&text, "apply", 1))
        return apply(session, text);
    if (!*text) {
        if (!session->thread || !session->thread->id)
            return fail("No thread selected");
        say("[Current thread is %d (LWP %d)]\n", thread_number(session, session->thread->id),
            session->thread->id);
        return true;
    }
    int id = 0;
    if (!take_thread(session, &text, &id))
        return false;
    const struct known_thread *known = known_by_id(session, id);
    session->thread = known->thread;
    session->level = 0;
    say("[Switching to thread %d (LWP %d)]\n", known->number, id);
    show_frame(session, WITH_LEVEL);
    return true;
}
