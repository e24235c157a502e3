/* A program's life in the session: its start, once the client is ready, and its end. */
#include "dap/session.h"

clew_target *stopped_target(struct session *session)
{
    return session->debugger ? clew_debugger_target(session->debugger) : session->core;
}

/* False if it has no `main`, and should stop where it is. */
static bool break_at_main(struct session *session)
{
    clew_site site;
    const clew_breakpoint *breakpoint =
        clew_target_find_main(stopped_target(session), &site)
            ? clew_debugger_break(session->debugger, &(clew_place){.address = site.address}, NULL,
                                  NULL)
            : NULL;
    session->entry_breakpoint = breakpoint ? breakpoint->id : 0;
    return session->entry_breakpoint != 0;
}

/* Once there is both a program and the client's word that its breakpoints are set. */
static void begin(struct session *session)
{
    clew_target *target = stopped_target(session);
    if (!target || !session->is_configured)
        return;
    session->stop = (clew_stop){.thread = clew_target_thread(target, 0)};
    bool stops =
        flag_in(session->settings, "stopOnEntry") && !flag_in(session->settings, "noDebug");
    if (session->core) {
        session->stop.signal = session->stop.thread ? session->stop.thread->signal : NULL;
        announce_stop(session, session->stop.signal ? "exception" : "entry");
    } else if (stops && !(session->is_launched && break_at_main(session))) {
        announce_stop(session, "entry");
    } else {
        resume(session);
    }
}

static void announce_process(struct session *session)
{
    int pid = clew_debugger_pid(session->debugger);
    const char *program = string_in(session->settings, "program");
    json_t *name = program ? label_of(program) : text_of_format("%d", pid);
    wire_send_event(&session->wire, "process",
                    json_pack("{so si ss}", "name", name, "systemProcessId", pid, "startMethod",
                              session->is_launched ? "launch" : "attach"));
}

/* A stop would spend a SIGTRAP or a SIGSTOP, even one that the client is not told of. */
static void choose_signal_handling(struct session *session)
{
    unsigned handling =
        flag_in(session->settings, "noDebug") ? CLEW_SIGNAL_IS_PASSED : CLEW_SIGNAL_AS_AT_FIRST;
    for (int number = 1; number < NSIG; number++)
        clew_debugger_handle_signal(session->debugger, number, handling, NULL);
}

static json_t *start(struct session *session, json_t *settings, bool launches)
{
    if (!obtain_program(session, settings, launches))
        return NULL;
    json_incref(settings);
    json_decref(session->settings);
    session->settings = settings;
    session->is_launched = launches;
    json_object_clear(session->wide_lines);
    if (session->debugger) {
        choose_signal_handling(session);
        announce_process(session);
        note_first_threads(session);
    }
    install_points(session);
    begin(session);
    return NULL;
}

static json_t *start_first(struct session *session, json_t *settings, bool launches)
{
    return session->settings ? refuse(session, "The session already has a program.")
                             : start(session, settings, launches);
}

json_t *on_launch(struct session *session, json_t *arguments)
{
    return start_first(session, arguments, true);
}

json_t *on_attach(struct session *session, json_t *arguments)
{
    return start_first(session, arguments, false);
}

json_t *on_configuration_done(struct session *session, json_t *arguments)
{
    (void)arguments;
    if (!session->is_configured) {
        session->is_configured = true;
        begin(session);
    }
    return NULL;
}

void kill_descendants(struct session *session)
{
    int pid = session->debugger ? clew_debugger_pid(session->debugger) : 0;
    if (pid)
        killpg(pid, SIGKILL);
}

static void let_go(struct session *session, bool kills)
{
    if (kills && session->is_launched)
        kill_descendants(session);
    forget_handles(session);
    session->is_running = false;
    session->stop = (clew_stop){0};
    clew_target_close(session->core);
    session->core = NULL;
    if (session->debugger)
        (kills ? clew_debugger_kill : clew_debugger_detach)(session->debugger);
    streams_forward(&session->streams, &session->wire, true);
}

json_t *on_restart(struct session *session, json_t *arguments)
{
    json_t *settings = json_object_get(arguments, "arguments");
    if (!session->settings)
        return refuse(session, "There is no program.");
    announce_resumption(session);
    announce_end_of_threads(session);
    let_go(session, session->is_launched);
    drop_entry_breakpoint(session);
    start(session, json_is_object(settings) ? settings : session->settings, session->is_launched);
    if (session->failure)
        wire_send_event(&session->wire, "terminated", NULL);
    return NULL;
}

/* The program may clean up, or refuse; the client then disconnects. */
json_t *on_terminate(struct session *session, json_t *arguments)
{
    (void)arguments;
    int pid = session->debugger ? clew_debugger_pid(session->debugger) : 0;
    if (!pid) {
        let_go(session, false);
        wire_send_event(&session->wire, "terminated", NULL);
        return NULL;
    }
    clew_debugger_handle_signal(session->debugger, SIGTERM, CLEW_SIGNAL_IS_PASSED, NULL);
    kill(pid, SIGTERM);
    announce_resumption(session);
    if (!session->is_running)
        resume(session);
    return NULL;
}

json_t *on_disconnect(struct session *session, json_t *arguments)
{
    json_t *kills = json_object_get(arguments, "terminateDebuggee");
    if (session->is_running || stopped_target(session))
        wire_send_event(&session->wire, "terminated", NULL);
    let_go(session, json_is_boolean(kills) ? json_is_true(kills) : session->is_launched);
    session->is_over = true;
    session->wire.may_close = true;
    return NULL;
}
