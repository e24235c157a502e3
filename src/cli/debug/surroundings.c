/* What a run is given: arguments, environment and folder. */
#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/debug/input.h"
#include "cli/debug/shell_words.h"
#include "cli/debug/values.h"

bool set_args(struct session *session, const char *text)
{
    replace_text(&session->program.arguments, text);
    session->program.is_primed_as_asked = false;
    return true;
}

void set_arguments(struct session *session, char *const *words)
{
    const char *line = "";
    for (; *words; words++) {
        size_t mark = scratch_mark();
        set_args(session, scratch_format("%s%s%s", line, *line ? " " : "", shell_quoted(*words)));
        line = session->program.arguments;
        scratch_release(mark);
    }
}

bool show_args(struct session *session, const char *text)
{
    (void)text;
    say("Argument list to give program being debugged when it is started is \"%s\".\n",
        session->program.arguments);
    return true;
}

static bool defines(const char *entry, const char *name)
{
    size_t size = strlen(name);
    return strncmp(entry, name, size) == 0 && entry[size] == '=';
}

bool unset_environment(struct session *session, const char *text)
{
    struct texts *environment = &session->program.environment, kept = {0};
    for (size_t i = 0; *text && i < environment->count; i++) {
        if (!defines(environment->items[i], text))
            texts_add(&kept, environment->items[i]);
    }
    texts_clear(environment);
    *environment = kept;
    session->program.is_primed_as_asked = false;
    return true;
}

bool set_environment(struct session *session, const char *text)
{
    size_t size = strcspn(text, "= \t");
    if (!size)
        return fail("Argument required (environment variable and value).");
    const char *name = scratch_copy(text, size), *value = skip_spaces(text + size);
    unset_environment(session, name);
    texts_add(&session->program.environment,
              scratch_format("%s=%s", name, skip_spaces(value + (*value == '='))));
    return true;
}

bool show_environment(struct session *session, const char *text)
{
    const struct texts *environment = &session->program.environment;
    for (size_t i = 0; i < environment->count; i++) {
        if (!*text) {
            say("%s\n", environment->items[i]);
        } else if (defines(environment->items[i], text)) {
            say("%s = %s\n", text, environment->items[i] + strlen(text) + 1);
            return true;
        }
    }
    if (*text)
        say("Environment variable \"%s\" not defined.\n", text);
    return true;
}

bool do_pwd(struct session *session, const char *text)
{
    (void)session;
    (void)text;
    const char *folder = scratch_adopt(getcwd(NULL, 0), free);
    if (!folder)
        return fail("Error getting name of working directory: %s", strerror(errno));
    say("Working directory %s.\n", folder);
    return true;
}

bool do_cd(struct session *session, const char *text)
{
    const char *folder = path_from(*text ? text : "~");
    if (chdir(folder) != 0)
        return fail("%s: %s.", folder, strerror(errno));
    session->program.is_primed_as_asked = false;
    return !is_chatty(session) || do_pwd(session, "");
}

bool do_shell(struct session *session, const char *text)
{
    char *shell = getenv("SHELL");
    char *words[] = {shell ? shell : "/bin/sh", *text ? "-c" : NULL, (char *)text, NULL};
    say_flush();
    pid_t child;
    int status = posix_spawnp(&child, words[0], NULL, NULL, words, environ);
    if (status != 0)
        return fail("%s: %s.", words[0], strerror(status));
    while (waitpid(child, &status, 0) < 0 && errno == EINTR && !must_end())
        continue;
    set_number(session, "_shell_exitcode", WEXITSTATUS(status));
    return true;
}
