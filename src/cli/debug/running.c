/* Letting the program run: continue, the steps, finish, until and advance. */
#include <signal.h>
#include <unistd.h>

#include "cli/debug/frames.h"
#include "cli/debug/input.h"
#include "cli/debug/places.h"
#include "cli/debug/points.h"
#include "cli/debug/values.h"

#define OUTPUT_CHECK_MS 200

/* The unnumbered breakpoint of `until` or `advance`. */
struct errand {
    int id;
    size_t most_depth; /* deeper calls pass it. Go moves its stacks, so no address would do. */
};

static void prepare_to_run(struct session *session)
{
    say_flush();
    texts_clear(&session->due);
    for (size_t i = 0; i < session->point_count; i++)
        session->points[i].has_stopped = false;
    session->program.pid = clew_debugger_pid(session->debugger);
    session->last_thread_id = session->thread ? session->thread->id : 0;
    if (session->state == PROGRAM_LAUNCHED && session->terminal.fd >= 0)
        terminal_lend(&session->terminal, getpgid(session->program.pid));
}

static bool await_stop(struct session *session, clew_stop *stop, clew_error *error)
{
    leave_stop(session);
    while (clew_debugger_wait(session->debugger, OUTPUT_CHECK_MS, stop, error)) {
        if (stop->reason != CLEW_STOP_NONE)
            return true;
        check_output();
        if (must_end())
            break;
        if (take_signal(SIGINT))
            clew_debugger_interrupt(session->debugger);
    }
    return false;
}

/* Resumes the program, or makes `*step`, and waits until it stops. */
static bool run_to_stop(struct session *session, const clew_step *step, clew_frame *frame,
                        clew_stop *stop)
{
    prepare_to_run(session);
    clew_error error;
    bool has_stopped =
        (step ? clew_debugger_step(session->debugger, session->thread, frame, *step, &error)
              : clew_debugger_resume(session->debugger, &error)) &&
        await_stop(session, stop, &error);
    terminal_take_back(&session->terminal);
    if (!has_stopped)
        return !must_end() && fail_with(&error);
    session->thread = stop->thread;
    return true;
}

bool resume_program(struct session *session)
{
    clew_stop stop = {0};
    if (!run_to_stop(session, NULL, NULL, &stop))
        return false;
    report_stop(session, &stop);
    return true;
}

bool do_continue(struct session *session, const char *text)
{
    int64_t count;
    if (!need_process(session))
        return false;
    if (*text && !(evaluate_integer(session, text, &count) && ignore_this_stop(session, count - 1)))
        return false;
    if (is_chatty(session))
        say("Continuing.\n");
    return resume_program(session);
}

static bool make_steps(struct session *session, const char *text, clew_step step)
{
    int64_t count = 1;
    if (!need_process(session) || (*text && !evaluate_integer(session, text, &count)))
        return false;
    clew_frame *innermost = innermost_frame(session, session->thread);
    if (step >= CLEW_STEP_INTO && !source_frame_of(innermost).file) {
        say("Single stepping until exit from function %s,\n", function_name(innermost));
        say("which has no line number information.\n");
    }
    clew_stop stop = {.reason = CLEW_STOP_STEP};
    bool has_changed_frame = false;
    for (int64_t made = 0; made < count && stop.reason == CLEW_STOP_STEP; made++) {
        if (!run_to_stop(session, &step, selected_frame(session), &stop))
            return false;
        has_changed_frame |= stop.has_changed_frame;
        if (take_signal(SIGINT) || must_end())
            break;
    }
    stop.has_changed_frame = has_changed_frame;
    if (count > 0)
        report_stop(session, &stop);
    return true;
}

bool do_next(struct session *session, const char *text)
{
    return make_steps(session, text, CLEW_STEP_OVER);
}

bool do_step(struct session *session, const char *text)
{
    return make_steps(session, text, CLEW_STEP_INTO);
}

bool do_nexti(struct session *session, const char *text)
{
    return make_steps(session, text, CLEW_STEP_OVER_INSTRUCTION);
}

bool do_stepi(struct session *session, const char *text)
{
    return make_steps(session, text, CLEW_STEP_INSTRUCTION);
}

static const clew_step step_out = CLEW_STEP_OUT;

bool do_finish(struct session *session, const char *text)
{
    if (*text)
        return fail("The \"finish\" command does not take any arguments.");
    if (!need_process(session))
        return false;
    clew_frame *frame = selected_frame(session);
    if (!caller_of(session, frame))
        return fail("\"finish\" not meaningful in the outermost frame.");
    if (is_chatty(session)) {
        say("Run till exit from ");
        say_frame(session, frame, session->level);
    }
    clew_stop stop = {0};
    if (!run_to_stop(session, &step_out, frame, &stop))
        return false;
    stop.has_changed_frame = true;
    report_stop(session, &stop);
    for (size_t i = 0; i < stop.returned.count; i++) {
        say("Value returned is ");
        record_and_say(session, stop.returned.items[i], &(struct format){0});
    }
    return true;
}

static size_t depth_of(clew_frame *frame)
{
    size_t depth = 0;
    for (; frame; frame = clew_frame_caller(frame))
        depth += !is_inlined(frame);
    return depth;
}

static uint64_t goroutine_id_of(clew_frame *frame)
{
    const clew_thread *goroutine = goroutine_of(clew_frame_target(frame), clew_frame_thread(frame));
    return goroutine ? goroutine->goroutine->id : 0;
}

bool is_errand_done(struct session *session, const clew_breakpoint *breakpoint, clew_frame *frame)
{
    const struct errand *errand = session->errand;
    return errand && errand->id == breakpoint->id && depth_of(frame) <= errand->most_depth;
}

/* Runs to a place, or until the selected frame returns. */
static bool run_errand(struct session *session, const char *text, bool may_go_deeper)
{
    clew_place place;
    clew_site site;
    if (!need_process(session) || !parse_place(session, text, &place) ||
        !need_site(session, &place, &site))
        return false;
    clew_frame *frame = selected_frame(session);
    while (is_inlined(frame))
        frame = clew_frame_caller(frame);
    if (!frame)
        return fail("No stack.");
    struct errand errand = {.most_depth = may_go_deeper ? SIZE_MAX : depth_of(frame)};
    clew_trigger trigger = {.asks = true, .goroutine_id = goroutine_id_of(frame)};
    trigger.thread_id = trigger.goroutine_id ? 0 : session->thread->id;
    clew_error error;
    const clew_breakpoint *breakpoint =
        clew_debugger_break(session->debugger, &place, &trigger, &error);
    if (!breakpoint)
        return fail_with(&error);
    errand.id = breakpoint->id;
    session->errand = &errand;
    clew_stop stop = {0};
    bool has_stopped =
        run_to_stop(session, clew_frame_caller(frame) ? &step_out : NULL, frame, &stop);
    session->errand = NULL;
    if (has_stopped) {
        stop.has_changed_frame = true;
        report_stop(session, &stop);
    }
    clew_debugger_delete(session->debugger, errand.id, NULL);
    return has_stopped;
}

bool do_until(struct session *session, const char *text)
{
    return *text ? run_errand(session, text, false) : make_steps(session, "", CLEW_STEP_ONWARD);
}

bool do_advance(struct session *session, const char *text)
{
    return *text ? run_errand(session, text, true) : fail("Argument required (a location).");
}
