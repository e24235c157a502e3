/* Telling why the program has stopped. */
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "cli/debug/frames.h"
#include "cli/debug/points.h"
#include "cli/debug/values.h"

static void report_end(struct session *session, int status)
{
    if (WIFSIGNALED(status)) {
        say("\nProgram terminated with signal %s.\n", describe_signal(WTERMSIG(status)));
        say("The program no longer exists.\n");
        set_number(session, "_exitsignal", WTERMSIG(status));
        unset_variable(session, "_exitcode");
        session->program.status = 128 + WTERMSIG(status);
    } else {
        say("[Inferior 1 (process %d) exited ", session->program.pid);
        if (WEXITSTATUS(status))
            say("with code 0%o]\n", WEXITSTATUS(status));
        else
            say("normally]\n");
        set_number(session, "_exitcode", WEXITSTATUS(status));
        unset_variable(session, "_exitsignal");
        session->program.status = WEXITSTATUS(status);
    }
    drop_program(session);
}

/* `Thread 2 "worker"` or `Goroutine 7`; NULL while the program has only ever had one thread. */
static const char *who_stopped(struct session *session)
{
    const clew_thread *thread = session->thread;
    const clew_thread *goroutine = goroutine_of(current_target(session), thread);
    if (goroutine)
        return scratch_format("Goroutine %" PRIu64, goroutine->goroutine->id);
    if (session->last_thread_number <= 1)
        return NULL;
    return scratch_format("Thread %d \"%s\"", thread_number(session, thread->id),
                          thread->name ? thread->name : "");
}

static void say_switch(struct session *session)
{
    int id = session->thread->id;
    if (id != session->last_thread_id && !goroutine_of(current_target(session), session->thread))
        say("[Switching to LWP %d]\n", id);
}

static void report_signal(struct session *session, int number)
{
    const char *who = who_stopped(session);
    say("\n%s received signal %s.\n", who ? who : "Program", describe_signal(number));
    say_switch(session);
}

static void begin_hit(struct session *session)
{
    const char *who = who_stopped(session);
    say_switch(session);
    say("\n");
    if (who)
        say("%s hit ", who);
}

static void report_breakpoint(struct session *session, const struct point *point)
{
    begin_hit(session);
    say("%s %d", title_of(point), point->number);
    if (point->kind == POINT_CATCH) {
        bool is_caught = strcmp(point->text, "catch") == 0;
        say(" (exception %s%s), ", is_caught ? "caught" : point->text, is_caught ? "" : "n");
        return;
    }
    const clew_breakpoint *breakpoint = breakpoint_of(session, point);
    uint64_t pc = clew_frame_pc(selected_frame(session));
    for (size_t i = 0; breakpoint->site_count > 1 && i < breakpoint->site_count; i++) {
        if (breakpoint->sites[i].address == pc) {
            say(".%zu", i + 1);
            break;
        }
    }
    say(", ");
}

static void report_watchpoint(struct session *session, const struct point *point,
                              const clew_stop *stop)
{
    begin_hit(session);
    say("%s %d: %s\n\n", title_of(point), point->number, point->text);
    if (stop->old_value)
        say("Old value = %s\n", stop->old_value);
    say("%s = %s\n", stop->old_value ? "New value" : "Value",
        stop->new_value ? stop->new_value : "<unreadable>");
}

/* `point` is the one to tell of, if any. */
static void report_reason(struct session *session, const clew_stop *stop, struct point *point)
{
    if (stop->problem) {
        fail("Error in testing condition for breakpoint %d:", point ? point->number : 0);
        fail("%s", stop->problem);
    }
    if (stop->reason == CLEW_STOP_SIGNAL || stop->reason == CLEW_STOP_INTERRUPTED) {
        report_signal(session, stop->signal ? stop->signal->number : SIGINT);
    } else if (stop->reason == CLEW_STOP_PANIC) {
        const char *who = who_stopped(session);
        say("\n%s has met a panic or a fatal error.\n", who ? who : "Program");
    } else if (stop->reason == CLEW_STOP_OUT_OF_SCOPE && point) {
        say("\nWatchpoint %d deleted because the program has left the block in\n", point->number);
        say("which its expression is valid.\n");
    } else if (point && is_watchpoint(point)) {
        report_watchpoint(session, point, stop);
    } else if (point) {
        report_breakpoint(session, point);
    }
}

static bool is_silent(const struct point *point)
{
    return point->commands.count && strcmp(point->commands.items[0], "silent") == 0;
}

/* The first that caused the stop and is not silent, or NULL. */
static struct point *first_to_speak(struct session *session)
{
    for (size_t i = 0; i < session->point_count; i++) {
        struct point *point = &session->points[i];
        if (point->has_stopped && !is_watchpoint(point) && !is_silent(point))
            return point;
    }
    return NULL;
}

void report_stop(struct session *session, const clew_stop *stop)
{
    note_hit_counts(session);
    if (stop->reason == CLEW_STOP_ENDED) {
        report_end(session, stop->status);
        return;
    }
    note_all_threads(session);
    struct point *point = stop->breakpoint ? point_with_id(session, stop->breakpoint->id) : NULL;
    bool has_left_scope = stop->reason == CLEW_STOP_OUT_OF_SCOPE;
    if (point)
        point->has_stopped = true;
    if (point && has_left_scope) {
        point->fate = FATE_DELETE;
        texts_clear(&point->commands);
    }
    bool is_told = !point || stop->problem || !is_silent(point);
    if (is_told || (point = first_to_speak(session))) {
        report_reason(session, stop, point);
        bool is_same_frame = stop->reason == CLEW_STOP_STEP && !stop->has_changed_frame;
        show_frame(session, is_same_frame ? LINE_ONLY : WITHOUT_LEVEL);
        show_displays(session);
    }
    settle_points(session);
}
