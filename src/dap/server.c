/* The loop, and which function answers which request. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "dap/session.h"

void *refuse(struct session *session, const char *format, ...)
{
    if (session->failure)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    session->failure = label_of_list(format, arguments);
    va_end(arguments);
    if (!session->failure)
        session->is_over = true;
    return NULL;
}

void *refuse_for(struct session *session, const clew_error *error)
{
    char line[1024];
    return refuse(session, "%s", clew_error_format(error, line, sizeof line));
}

static json_t *on_initialize(struct session *session, json_t *arguments)
{
    static const char *const capabilities[] = {
        "supportTerminateDebuggee",
        "supportsClipboardContext",
        "supportsCompletionsRequest",
        "supportsConditionalBreakpoints",
        "supportsConfigurationDoneRequest",
        "supportsDataBreakpoints",
        "supportsDelayedStackTraceLoading",
        "supportsEvaluateForHovers",
        "supportsExceptionFilterOptions",
        "supportsExceptionInfoRequest",
        "supportsFunctionBreakpoints",
        "supportsHitConditionalBreakpoints",
        "supportsInstructionBreakpoints",
        "supportsLogPoints",
        "supportsModulesRequest",
        "supportsReadMemoryRequest",
        "supportsRestartRequest",
        "supportsSetExpression",
        "supportsSetVariable",
        "supportsSteppingGranularity",
        "supportsTerminateRequest",
        "supportsValueFormattingOptions",
        "supportsWriteMemoryRequest",
    };
    if (session->client.is_known)
        return refuse(session, "The session is already initialized.");
    session->client = (struct client){
        .is_known = true,
        .takes_uris = is_word(string_in(arguments, "pathFormat"), "uri"),
        .takes_types = flag_in(arguments, "supportsVariableType"),
        .takes_invalidation = flag_in(arguments, "supportsInvalidatedEvent"),
        .first_line = !json_is_false(json_object_get(arguments, "linesStartAt1")),
        .first_column = !json_is_false(json_object_get(arguments, "columnsStartAt1")),
    };
    wire_send_event(&session->wire, "initialized", NULL);
    json_t *body = json_pack("{so s[ss]}", "exceptionBreakpointFilters",
                             describe_exception_filters(), "completionTriggerCharacters", ".", ">");
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        put(body, capabilities[i], json_true());
    return body;
}

enum need {
    NEEDS_NOTHING,
    NEEDS_CLIENT,
    NEEDS_STOP, /* a core will do */
    NEEDS_STOPPED_PROCESS,
};

static const struct request_kind {
    const char *command;
    handler *answer;
    enum need need;
} request_kinds[] = {
    {"initialize", on_initialize, NEEDS_NOTHING},
    {"disconnect", on_disconnect, NEEDS_NOTHING},
    {"launch", on_launch, NEEDS_CLIENT},
    {"attach", on_attach, NEEDS_CLIENT},
    {"configurationDone", on_configuration_done, NEEDS_CLIENT},
    {"restart", on_restart, NEEDS_CLIENT},
    {"terminate", on_terminate, NEEDS_CLIENT},
    {"pause", on_pause, NEEDS_CLIENT},
    {"threads", on_threads, NEEDS_CLIENT},
    {"source", on_source, NEEDS_CLIENT},
    {"setBreakpoints", on_set_breakpoints, NEEDS_CLIENT},
    {"setFunctionBreakpoints", on_set_function_breakpoints, NEEDS_CLIENT},
    {"setInstructionBreakpoints", on_set_instruction_breakpoints, NEEDS_CLIENT},
    {"setExceptionBreakpoints", on_set_exception_breakpoints, NEEDS_CLIENT},
    {"setDataBreakpoints", on_set_data_breakpoints, NEEDS_CLIENT},
    {"dataBreakpointInfo", on_data_breakpoint_info, NEEDS_STOP},
    {"exceptionInfo", on_exception_info, NEEDS_STOP},
    {"stackTrace", on_stack_trace, NEEDS_STOP},
    {"scopes", on_scopes, NEEDS_STOP},
    {"variables", on_variables, NEEDS_STOP},
    {"evaluate", on_evaluate, NEEDS_STOP},
    {"completions", on_completions, NEEDS_STOP},
    {"modules", on_modules, NEEDS_STOP},
    {"readMemory", on_read_memory, NEEDS_STOP},
    {"writeMemory", on_write_memory, NEEDS_STOP},
    {"setVariable", on_set_variable, NEEDS_STOP},
    {"setExpression", on_set_expression, NEEDS_STOP},
    {"continue", on_continue, NEEDS_STOPPED_PROCESS},
    {"next", on_next, NEEDS_STOPPED_PROCESS},
    {"stepIn", on_step_in, NEEDS_STOPPED_PROCESS},
    {"stepOut", on_step_out, NEEDS_STOPPED_PROCESS},
};

static json_t *answer(struct session *session, json_t *request)
{
    const char *command = string_in(request, "command");
    const struct request_kind *kind = request_kinds;
    while (!is_word(command, kind->command)) {
        if (++kind == request_kinds + COUNT_OF(request_kinds))
            return refuse(session, "clew does not support the request \"%.80s\".", command);
    }
    if (kind->need >= NEEDS_CLIENT && !session->client.is_known)
        return refuse(session, "The first request must be \"initialize\".");
    if (kind->need >= NEEDS_STOP && !stopped_target(session))
        return refuse(session, session->is_running ? NOT_STOPPED : "There is no program.");
    if (kind->need == NEEDS_STOPPED_PROCESS && session->core)
        return refuse(session, "A core dump cannot run.");
    return kind->answer(session, json_object_get(request, "arguments"));
}

static void take_requests(struct session *session)
{
    bool has_more = wire_fill(&session->wire);
    for (json_t *request; !session->is_over && (request = wire_next_request(&session->wire));) {
        json_t *body = answer(session, request);
        wire_respond(&session->wire, request, body, session->failure);
        session->failure = NULL;
        json_decref(request);
    }
    session->is_over |= !has_more;
}

static volatile sig_atomic_t must_end;
static int signalled;

static void note_signal(int number)
{
    if (number == SIGPIPE)
        return;
    must_end = true;
    eventfd_write(signalled, 1);
}

/* With handlers, since the program would inherit signals that are blocked or ignored. */
static sigset_t catch_signals(void)
{
    sigset_t caught;
    sigemptyset(&caught);
    for (int number = 1; number < NSIG; number++) {
        if (clew_debugger_should_catch(number) &&
            sigaction(number, &(struct sigaction){.sa_handler = note_signal}, NULL) == 0)
            sigaddset(&caught, number);
    }
    return caught;
}

/* While the program runs, the only sleep is the debugger's, which the watcher ends. */
static void take_turn(struct session *session)
{
    struct pollfd sources[2 + STREAM_COUNT] = {{session->wire.input, POLLIN, 0},
                                               {signalled, POLLIN, 0}};
    size_t count = 2;
    for (size_t i = 0; i < session->streams.open_count; i++)
        sources[count++] = (struct pollfd){session->streams.outputs[i].ours, POLLIN, 0};
    int ready = poll(sources, count, session->is_running ? 0 : -1);
    if (ready > 0)
        streams_forward(&session->streams, &session->wire, false);
    if (ready > 0 && sources[0].revents)
        take_requests(session);
    session->is_over |= must_end || session->wire.is_broken;
    if (session->is_running && !session->is_over)
        wait_for_stop(session, ready ? 0 : -1);
}

static void end_session(struct session *session)
{
    if (session->is_launched)
        kill_descendants(session);
    streams_stop_watching(&session->streams);
    clew_debugger_free(session->debugger);
    clew_target_close(session->core);
    streams_close(&session->streams);
    free_points(session);
    forget_handles(session);
    free(session->handles.items);
    json_t *owned[] = {session->settings, session->live_threads, session->source_maps,
                       session->sources,  session->references,   session->wide_lines};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        json_decref(owned[i]);
    wire_free(&session->wire);
}

bool dap_serve(const struct dap_options *options)
{
    if ((signalled = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        return false;
    sigset_t caught = catch_signals();
    struct session session = {
        .options = options,
        .wire = {.input = options->input, .output = options->output, .must_end = &must_end},
        .signalled = signalled,
        .live_threads = json_object(),
        .sources = json_array(),
        .references = json_object(),
        .wide_lines = json_object(),
    };
    while (!session.is_over)
        take_turn(&session);

    end_session(&session);
    for (int number = 1; number < NSIG; number++) {
        if (sigismember(&caught, number) == 1)
            signal(number, SIG_DFL);
    }
    close(signalled);
    errno = session.wire.write_error;
    return errno == 0;
}
