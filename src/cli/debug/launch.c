/* Getting a program, and getting rid of it: run, attach, cores, detach and kill. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/debug/frames.h"
#include "cli/debug/input.h"
#include "cli/debug/points.h"
#include "cli/debug/shell_words.h"
#include "cli/debug/sources.h"
#include "cli/debug/values.h"
#include "cli/report_options.h"

static bool launch(struct session *session, const char *arguments, enum program_state state)
{
    struct program *program = &session->program;
    if (!program->path)
        return fail("No executable file specified.  Use the \"file\" command.");
    drop_program(session);
    static char *empty[] = {NULL};
    char **environment = program->environment.count ? program->environment.items : empty;
    struct shell_words line = {0};
    texts_add(&line.words, program->path);
    if (shell_words_read(&line, arguments, environment)) {
        clew_launch request = {.argv = line.words.items,
                               .environment = environment,
                               .streams = line.streams,
                               .has_own_group =
                                   session->terminal.exists, /* or Ctrl-C would reach both */
                               .randomizes_addresses = !session->settings.fixes_addresses};
        clew_error error;
        if (clew_debugger_launch(session->debugger, &request, &error))
            session->state = state;
        else
            fail_with(&error);
    }
    shell_words_close(&line);
    forget_lost_points(session);
    return session->state == state;
}

bool prime_program(struct session *session)
{
    struct program *program = &session->program;
    if (!program->path)
        return fail("No symbol table is loaded.  Use the \"file\" command.");
    /* A redirection must not empty a file before the user asks for a run. */
    program->is_primed_as_asked =
        is_plain_shell_text(program->arguments) && stat(program->path, &program->primed_file) == 0;
    return launch(session, program->is_primed_as_asked ? program->arguments : "", PROGRAM_PRIMED);
}

static bool can_run_primed(const struct session *session)
{
    const struct stat *then = &session->program.primed_file;
    struct stat now;
    return session->state == PROGRAM_PRIMED && session->program.path &&
           session->program.is_primed_as_asked && session->settings.fixes_addresses &&
           stat(session->program.path, &now) == 0 && now.st_dev == then->st_dev &&
           now.st_ino == then->st_ino;
}

static void select_first_thread(struct session *session)
{
    session->is_go = is_go_program(current_target(session));
    note_all_threads(session);
    session->thread = clew_target_thread(current_target(session), 0);
}

/* Leaves the program at its first instruction. */
static bool start_program(struct session *session, const char *text)
{
    if (is_running(session) &&
        !confirm(session, "The program being debugged has been started already.\n"
                          "Start it from the beginning?"))
        return fail("Program not restarted.");
    if (*text)
        set_args(session, text);
    struct program *program = &session->program;
    if (program->path && is_chatty(session))
        say("Starting program: %s %s\n", program->path, program->arguments);
    say_flush();
    if (can_run_primed(session))
        session->state = PROGRAM_LAUNCHED;
    else if (!launch(session, program->arguments, PROGRAM_LAUNCHED))
        return false;
    forget_sources(session);
    clear_hit_counts(session);
    select_first_thread(session);
    return true;
}

bool do_run(struct session *session, const char *text)
{
    return start_program(session, text) && resume_program(session);
}

bool do_start(struct session *session, const char *text)
{
    if (!start_program(session, text))
        return false;
    if (break_at_main(session))
        return resume_program(session);
    drop_program(session);
    return false;
}

bool do_starti(struct session *session, const char *text)
{
    if (!start_program(session, text))
        return false;
    say("\nProgram stopped.\n");
    show_frame(session, WITHOUT_LEVEL);
    show_displays(session);
    return true;
}

/* Takes the program that the target shows as the one to run. */
static void adopt_program(struct session *session)
{
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(current_target(session), &count);
    if (count && (!session->program.path || !session->core))
        replace_text(&session->program.path, clew_module_path(modules[0].module));
    forget_lost_points(session);
    clear_hit_counts(session);
    select_first_thread(session);
}

static bool may_drop_program(struct session *session)
{
    if (is_running(session) && !confirm(session, "A program is being debugged already.  Leave it?"))
        return fail("Not confirmed.");
    drop_program(session);
    return true;
}

bool do_attach(struct session *session, const char *text)
{
    int64_t pid;
    if (!*text)
        return fail("Argument required (process-id to attach).");
    if (!take_number(&text, &pid) || *text || pid <= 0 || pid > INT_MAX)
        return fail("A process is given by its id, a positive number.");
    if (!may_drop_program(session))
        return false;
    if (is_chatty(session))
        say("Attaching to process %d\n", (int)pid);
    clew_error error;
    if (!clew_debugger_attach(session->debugger, (int)pid, &error))
        return fail_with(&error);
    session->state = PROGRAM_ATTACHED;
    adopt_program(session);
    show_frame(session, WITHOUT_LEVEL);
    return true;
}

static void warn_of_damage(clew_target *core)
{
    size_t count;
    const char *const *notes = clew_target_notes(core, &count);
    for (size_t i = 0; i < count; i++)
        fail("warning: %s", notes[i]);
}

bool load_core(struct session *session, const char *path)
{
    struct report_options options = *session->options;
    options.core.path = path;
    options.core.exe = session->program.path;
    clew_error error;
    session->core = open_core(&options, &error);
    if (!session->core)
        return fail_with(&error);
    session->state = PROGRAM_CORE;
    warn_of_damage(session->core);
    adopt_program(session);
    if (session->program.path)
        say("Core was generated by `%s'.\n", session->program.path);
    if (session->thread && session->thread->signal)
        say("Program terminated with signal %s.\n",
            describe_signal(session->thread->signal->number));
    show_frame(session, WITH_LEVEL);
    return true;
}

bool do_core_file(struct session *session, const char *text)
{
    return may_drop_program(session) && (!*text || load_core(session, path_from(text)));
}

/* As gdb does, and unlike a shell, this looks in the current folder first. */
static const char *find_program(const char *name)
{
    const char *folders = getenv("PATH"), *path = name;
    struct stat status;
    while (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        if (strchr(name, '/') || !folders || !*folders)
            return NULL;
        size_t size = strcspn(folders, ":");
        path = scratch_format("%.*s/%s", (int)size, folders, name);
        folders += size + (folders[size] == ':');
    }
    /* A link stays, since some programs act by their name. `cd` must not lose the file. */
    const char *here = *path == '/' ? NULL : scratch_adopt(getcwd(NULL, 0), free);
    return here ? scratch_format("%s/%s", here, path + (strncmp(path, "./", 2) ? 0 : 2)) : path;
}

bool do_file(struct session *session, const char *text)
{
    const char *name = path_from(text), *path = *name ? find_program(name) : NULL;
    if (*name && !path)
        return fail("%s: %s.", name, access(name, F_OK) ? strerror(errno) : "Not a program");
    if (!may_drop_program(session))
        return false;
    replace_text(&session->program.path, path);
    replace_text(&session->listing.file, NULL);
    return true;
}

bool do_detach(struct session *session, const char *text)
{
    (void)text;
    if (!need_process(session))
        return false;
    int pid = clew_debugger_pid(session->debugger);
    session->state = PROGRAM_ATTACHED; /* even one that we launched goes on */
    drop_program(session);
    say("[Inferior 1 (process %d) detached]\n", pid);
    return true;
}

bool do_kill(struct session *session, const char *text)
{
    (void)text;
    if (!need_process(session))
        return false;
    if (!confirm(session, "Kill the program being debugged?"))
        return fail("Not confirmed.");
    int pid = clew_debugger_pid(session->debugger);
    session->state = PROGRAM_LAUNCHED; /* even one that we joined dies */
    drop_program(session);
    say("[Inferior 1 (process %d) killed]\n", pid);
    return true;
}
