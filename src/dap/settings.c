/* From the settings of a launch or an attach to a program that is stopped, or a core. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dap/session.h"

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

/* Lua has one kind of table, so Neovim cannot tell an empty list from an empty object. */
static json_t *collection_in(json_t *settings, const char *key)
{
    json_t *value = json_object_get(settings, key);
    bool is_empty = json_is_null(value) || ((json_is_array(value) || json_is_object(value)) &&
                                            !json_array_size(value) && !json_object_size(value));
    return is_empty ? NULL : value;
}

static bool append_list(struct session *session, json_t *list, json_t *settings, const char *key)
{
    json_t *more = collection_in(settings, key);
    return !more || json_array_extend(list, more) == 0 ||
           refuse(session, "\"%s\" must be a list.", key);
}

static void log_message(void *context, const clew_breakpoint *breakpoint, const char *message)
{
    (void)breakpoint;
    tell_user(context, text_of(message));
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
    int input = open(path ? path : "/dev/null", O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (input < 0) {
        refuse(session, "Cannot open \"stdin\": %s", strerror(errno));
        return;
    }
    fcntl(input, F_SETFL, 0); /* only the opening of a FIFO must not wait */
    const struct stream *outputs = session->streams.outputs;
    launch.streams = (const int[]){input, outputs[0].theirs, outputs[1].theirs};
    clew_error error;
    if (!clew_debugger_launch(session->debugger, &launch, &error))
        refuse_for(session, &error);
    close(input);
}

static void launch(struct session *session, json_t *settings)
{
    json_t *changes = collection_in(settings, "env");
    json_t *words = json_pack("[s*]", string_in(settings, "program"));
    json_t *environment = environment_with(changes);
    clew_launch how = {.folder = string_in(settings, "cwd"), .has_own_group = true};
    if (!json_array_size(words))
        refuse(session, "\"program\" must name the program to launch.");
    else if (changes && !json_is_object(changes))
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

static void tell_of_damage(struct session *session)
{
    size_t count;
    const char *const *notes = clew_target_notes(session->core, &count);
    for (size_t i = 0; i < count; i++)
        tell_user(session, label_of(notes[i]));
}

static void open_core(struct session *session, json_t *settings, const clew_options *files)
{
    clew_core_request request = {.path = core_path(settings),
                                 .exe = string_in(settings, "program"),
                                 .sysroot = string_in(settings, "sysroot")};
    clew_error error;
    struct stat status;
    /* A pipe could keep us waiting for ever, with no way for the client to cancel. */
    if (request.path && stat(request.path, &status) == 0 && !S_ISREG(status.st_mode))
        refuse(session, "%s: not a regular file", request.path);
    else if (!(session->core = clew_core_open(&request, files, &error)))
        refuse_for(session, &error);
    else
        tell_of_damage(session);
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

bool obtain_program(struct session *session, json_t *settings, bool launches)
{
    if (prepare(session, settings) && session->debugger)
        (launches ? launch : attach)(session, settings);
    return !session->failure;
}
