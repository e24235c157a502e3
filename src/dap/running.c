/* Letting the program run, and telling why it stopped. */
#include <inttypes.h>
#include <sys/wait.h>

#include "dap/session.h"

#define SHELL_SIGNAL_BASE 128

/* After what the program wrote before it. */
void tell_user(struct session *session, json_t *line)
{
    streams_forward(&session->streams, &session->wire, false);
    wire_send_event(&session->wire, "output",
                    json_pack("{ss ss+}", "category", "console", "output",
                              line ? json_string_value(line) : "", "\n"));
    json_decref(line);
}

static bool note_running(struct session *session, bool is_resumed, const clew_error *error)
{
    if (!is_resumed)
        return refuse_for(session, error);
    forget_handles(session);
    session->stop = (clew_stop){0};
    session->is_running = true;
    return true;
}

bool resume(struct session *session)
{
    clew_error error;
    return note_running(session, clew_debugger_resume(session->debugger, &error), &error);
}

void announce_resumption(struct session *session)
{
    if (!session->stop.thread)
        return;
    json_int_t id = id_of_thread(stopped_target(session), session->stop.thread);
    wire_send_event(&session->wire, "continued",
                    json_pack("{sI sb}", "threadId", id, "allThreadsContinued", true));
}

json_t *on_continue(struct session *session, json_t *arguments)
{
    (void)arguments;
    return resume(session) ? json_pack("{sb}", "allThreadsContinued", true) : NULL;
}

static json_t *step(struct session *session, json_t *arguments, clew_step by_line,
                    clew_step by_instruction)
{
    const clew_thread *thread = requested_thread(session, arguments);
    if (!thread)
        return NULL;
    clew_step kind =
        is_word(string_in(arguments, "granularity"), "instruction") ? by_instruction : by_line;
    clew_frame *frame = clew_debugger_frame(session->debugger, thread);
    clew_error error;
    note_running(session, clew_debugger_step(session->debugger, thread, frame, kind, &error),
                 &error);
    return NULL;
}

json_t *on_next(struct session *session, json_t *arguments)
{
    return step(session, arguments, CLEW_STEP_OVER, CLEW_STEP_OVER_INSTRUCTION);
}

json_t *on_step_in(struct session *session, json_t *arguments)
{
    return step(session, arguments, CLEW_STEP_INTO, CLEW_STEP_INSTRUCTION);
}

json_t *on_step_out(struct session *session, json_t *arguments)
{
    return step(session, arguments, CLEW_STEP_OUT, CLEW_STEP_OUT);
}

json_t *on_pause(struct session *session, json_t *arguments)
{
    (void)arguments;
    if (session->is_running)
        clew_debugger_interrupt(session->debugger);
    else if (!stopped_target(session))
        refuse(session, "There is no program.");
    return NULL;
}

static json_t *name_of_signal(int number)
{
    const char *name = clew_signal_name(number);
    return name ? text_of(name) : text_of_format("SIG%d", number);
}

/* As exceptionInfo gives it; NULL if the stop is for no exception. */
static json_t *describe_exception(struct session *session)
{
    const clew_signal *signal = session->stop.signal;
    const char *caught = exception_caught_by(session, session->stop.breakpoint);
    json_t *id;
    json_t *description;
    if (signal) {
        id = name_of_signal(signal->number);
        description = signal->has_address
                          ? text_of_format("%s at address 0x%" PRIx64, strsignal(signal->number),
                                           signal->address)
                          : text_of(strsignal(signal->number));
    } else if (caught || session->stop.reason == CLEW_STOP_PANIC) {
        id = text_of(caught ? caught : "panic");
        description = text_of(caught ? caught : "Go's runtime is about to end the program");
    } else {
        return NULL;
    }
    return json_pack("{so so ss}", "exceptionId", id, "description", description, "breakMode",
                     caught || signal ? "always" : "unhandled");
}

json_t *on_exception_info(struct session *session, json_t *arguments)
{
    const clew_thread *thread = requested_thread(session, arguments);
    json_t *exception =
        thread && thread == session->stop.thread ? describe_exception(session) : NULL;
    return exception ? exception : refuse(session, "The thread did not stop for an exception.");
}

void announce_stop(struct session *session, const char *reason)
{
    const clew_stop *stop = &session->stop;
    json_t *event = json_pack("{ss sb}", "reason", reason, "allThreadsStopped", true);
    if (stop->thread)
        put(event, "threadId", json_integer(id_of_thread(stopped_target(session), stop->thread)));
    describe_hit(session, stop->breakpoint, event);
    json_t *exception = describe_exception(session);
    json_object_set(event, "text", json_object_get(exception, "exceptionId"));
    json_object_set(event, "description", json_object_get(exception, "description"));
    json_decref(exception);
    if (stop->reason == CLEW_STOP_OUT_OF_SCOPE)
        put(event, "description", text_of("A watched variable's function has returned"));
    else if (stop->old_value && stop->new_value)
        put(event, "description",
            label_of_format("%s changed from %s to %s", stop->breakpoint->watched, stop->old_value,
                            stop->new_value));
    wire_send_event(&session->wire, "stopped", event);
}

static void announce_end(struct session *session, int status)
{
    streams_forward(&session->streams, &session->wire, true);
    json_object_clear(session->live_threads);
    if (WIFSIGNALED(status))
        tell_user(session,
                  text_of_format("The program died of a signal: %s", strsignal(WTERMSIG(status))));
    int code = WIFSIGNALED(status) ? SHELL_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
    wire_send_event(&session->wire, "exited", json_pack("{si}", "exitCode", code));
    wire_send_event(&session->wire, "terminated", NULL);
}

void drop_entry_breakpoint(struct session *session)
{
    if (session->entry_breakpoint)
        clew_debugger_delete(session->debugger, session->entry_breakpoint, NULL);
    session->entry_breakpoint = 0;
}

static const char *reason_for(const struct session *session)
{
    switch (session->stop.reason) {
    case CLEW_STOP_BREAKPOINT:
        return session->stop.breakpoint->id == session->entry_breakpoint ? "entry" : "breakpoint";
    case CLEW_STOP_STEP:
        return "step";
    case CLEW_STOP_SIGNAL:
    case CLEW_STOP_PANIC:
        return "exception";
    case CLEW_STOP_INTERRUPTED:
        return "pause";
    default:
        return "data breakpoint";
    }
}

static void take_stop(struct session *session)
{
    clew_stop *stop = &session->stop;
    if (flag_in(session->settings, "noDebug") && stop->reason != CLEW_STOP_INTERRUPTED) {
        resume(session);
        return;
    }
    drop_spent_points(session);
    streams_forward(&session->streams, &session->wire, false);
    if (stop->problem)
        tell_user(session, text_of_format("The breakpoint's condition failed: %s", stop->problem));
    announce_stop(session, reason_for(session));
    if (stop->breakpoint && stop->breakpoint->id == session->entry_breakpoint)
        stop->breakpoint = NULL;
    drop_entry_breakpoint(session);
}

void wait_for_stop(struct session *session, int timeout_ms)
{
    clew_error error;
    if (!clew_debugger_wait(session->debugger, timeout_ms, &session->stop, &error)) {
        refuse_for(session, &error);
    } else if (session->stop.reason != CLEW_STOP_NONE) {
        session->is_running = false;
        if (session->stop.reason == CLEW_STOP_ENDED)
            announce_end(session, session->stop.status);
        else
            take_stop(session);
    }
    if (session->failure) {
        tell_user(session, session->failure);
        wire_send_event(&session->wire, "terminated", NULL);
        session->is_over = true;
    }
}
