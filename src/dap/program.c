/* Launching, attaching and opening a core; and their ends. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "dap/session.h"

clew_target *stopped_target(struct session *session)
{
    return session->debugger ? clew_debugger_target(session->debugger) : session->core;
}

/* For what other adapters have two names. */
static json_t *setting(json_t *settings, const char *key, const char *other_key)
{
    json_t *value = json_object_get(settings, key);
    return value ? value : json_object_get(settings, other_key);
}

static const char *core_path(json_t *settings)
{
    const char *path = string_in(settings, "coreFile");
    return path ? path : string_in(settings, "core");
}

/* The strings of a list, which is borrowed from, and then NULL. The caller frees the result. */
static const char **strings_of(struct session *session, json_t *list, const char *what)
{
    const char **strings = calloc(json_array_size(list) + 1, sizeof *strings);
    for (size_t i = 0; strings && i < json_array_size(list); i++) {
        if (!(strings[i] = json_string_value(json_array_get(list, i)))) {
            free(strings);
            strings = NULL;
        }
    }
    return strings ? strings : refuse(session, "\"%s\" must hold only strings.", what);
}

static bool append_list(struct session *session, json_t *list, json_t *settings, const char *key)
{
    json_t *more = json_object_get(settings, key);
    return !more || json_is_null(more) || json_array_extend(list, more) == 0 ||
           refuse(session, "\"%s\" must be a list.", key);
}

static void log_message(void *context, const clew_breakpoint *breakpoint, const char *message)
{
    (void)breakpoint;
    tell_user(context, text_of_format("%s\n", message));
}

static bool make_debugger(struct session *session, const clew_options *files)
{
    clew_debugger_callbacks callbacks = {.log = log_message,
                                         .breakpoint_moved = announce_point,
                                         .thread_changed = announce_thread,
                                         .context = session};
    clew_error error;
    clew_debugger *debugger = clew_debugger_new(&callbacks, files, &error);
    if (!debugger)
        return refuse_for(session, &error);
    int others[] = {session->wire.input, session->signalled};
    if (!streams_open(&session->streams) ||
        !streams_watch(&session->streams, debugger, others, COUNT_OF(others))) {
        refuse(session, "Cannot watch the program's output: %s", strerror(errno));
        clew_debugger_free(debugger);
        return false;
    }
    session->debugger = debugger;
    return true;
}

/* Ours, with the client's changes. A null removes a variable. */
static json_t *environment_with(json_t *changes)
{
    json_t *list = json_array();
    for (char **entry = environ; *entry; entry++) {
        if (!json_object_getn(changes, *entry, strcspn(*entry, "=")))
            json_array_append_new(list, json_string_nocheck(*entry));
    }
    const char *name;
    json_t *value;
    json_object_foreach(changes, name, value)
    {
        if (json_is_string(value))
            json_array_append_new(list, text_of_format("%s=%s", name, json_string_value(value)));
        else if (!json_is_null(value))
            json_array_append(list, value);
    }
    return list;
}

static void launch_with(struct session *session, json_t *settings, clew_launch launch)
{
    const char *path = string_in(settings, "stdin");
    int input = open(path ? path : "/dev/null", O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (input < 0) {
        refuse(session, "Cannot open \"stdin\": %s", strerror(errno));
        return;
    }
    const struct stream *outputs = session->streams.outputs;
    launch.streams = (const int[]){input, outputs[0].theirs, outputs[1].theirs};
    clew_error error;
    if (!clew_debugger_launch(session->debugger, &launch, &error))
        refuse_for(session, &error);
    close(input);
}

static void launch(struct session *session, json_t *settings)
{
    json_t *changes = json_object_get(settings, "env");
    json_t *words = json_pack("[s*]", string_in(settings, "program"));
    json_t *environment = environment_with(changes);
    clew_launch how = {.folder = string_in(settings, "cwd"), .has_own_group = true};
    if (!json_array_size(words))
        refuse(session, "\"program\" must name the program to launch.");
    else if (changes && !json_is_null(changes) && !json_is_object(changes))
        refuse(session, "\"env\" must be an object.");
    else if (append_list(session, words, settings, "args") &&
             (how.argv = (char **)strings_of(session, words, "args")) &&
             (how.environment = (char **)strings_of(session, environment, "env")))
        launch_with(session, settings, how);
    free((void *)how.argv);
    free((void *)how.environment);
    json_decref(words);
    json_decref(environment);
}

/* An editor's picker of processes gives a string. */
static void attach(struct session *session, json_t *settings)
{
    json_t *given = setting(settings, "pid", "processId");
    char *rest = "";
    json_int_t pid = json_is_string(given) ? strtoll(json_string_value(given), &rest, 10)
                                           : json_integer_value(given);
    clew_error error;
    if (pid <= 0 || pid > INT_MAX || *rest)
        refuse(session, "\"pid\" must be the id of a process, or \"coreFile\" a path.");
    else if (!clew_debugger_attach(session->debugger, (int)pid, &error))
        refuse_for(session, &error);
}

static void open_core(struct session *session, json_t *settings, const clew_options *files)
{
    clew_core_request request = {.path = core_path(settings),
                                 .exe = string_in(settings, "program"),
                                 .sysroot = string_in(settings, "sysroot")};
    clew_error error;
    if (!(session->core = clew_core_open(&request, files, &error)))
        refuse_for(session, &error);
}

/* Makes the debugger, or opens the core. Source maps are applied here and not by the library. */
static bool prepare(struct session *session, json_t *settings)
{
    clew_options files = session->options->files;
    json_t *folders = json_array();
    for (size_t i = 0; i < files.debug_folder_count; i++)
        json_array_append_new(folders, json_string_nocheck(files.debug_folders[i]));
    files.source_map_count = 0;
    files.debuginfod |= flag_in(settings, "debuginfod");
    append_list(session, folders, settings, "debugFileDirectories");
    files.debug_folder_count = json_array_size(folders);
    files.debug_folders = strings_of(session, folders, "debugFileDirectories");
    if (!session->failure && read_source_maps(session, settings)) {
        if (core_path(settings) && !session->debugger)
            open_core(session, settings, &files);
        else if (core_path(settings) || session->options->is_for_cores_only)
            refuse(session, "This session is for %s.",
                   session->debugger ? "a process" : "cores only");
        else if (!session->debugger)
            make_debugger(session, &files);
    }
    free((void *)files.debug_folders);
    json_decref(folders);
    return !session->failure;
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

static json_t *start(struct session *session, json_t *settings, bool launches)
{
    if (!prepare(session, settings))
        return NULL;
    if (session->debugger)
        (launches ? launch : attach)(session, settings);
    if (session->failure)
        return NULL;
    json_incref(settings);
    json_decref(session->settings);
    session->settings = settings;
    session->is_launched = launches;
    if (session->debugger) {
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
    return NULL;
}
