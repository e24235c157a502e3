/* Carrying out commands, one by one, from files, and at a breakpoint. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/debug/input.h"
#include "cli/debug/values.h"

#define MOST_DEPTH 200

/* Up to the first failure. */
static bool run_reader(struct session *session, struct reader *reader)
{
    struct reader *outer = session->reader;
    session->reader = reader;
    uint64_t epoch = session->epoch;
    bool is_done = true;
    for (const char *line = ""; line && is_done && session->flow == FLOW_ON;) {
        size_t mark = scratch_mark();
        line = read_line(session, "");
        is_done = !line || execute(session, line);
        scratch_release(mark);
        /* Once the program has run, the stop that a breakpoint's commands were for is over. */
        if (session->runs_due && session->epoch != epoch)
            break;
    }
    session->reader = outer;
    return is_done;
}

bool run_lines(struct session *session, const struct texts *lines)
{
    return run_reader(session, &(struct reader){.lines = lines});
}

/* A loop and no recursion, since commands that end in `continue` may run a million times. */
static bool run_due(struct session *session)
{
    bool is_done = true;
    while (is_done && session->due.count && !session->runs_due && session->flow == FLOW_ON) {
        struct texts lines = session->due;
        session->due = (struct texts){0};
        session->runs_due = true;
        is_done = run_lines(session, &lines);
        session->runs_due = false;
        texts_clear(&lines);
    }
    return is_done;
}

static bool dispatch(struct session *session, const char *line)
{
    const struct macro *macro = find_macro(session, line);
    if (macro)
        return run_macro(session, macro, skip_spaces(line + name_length(line)));
    const struct verb *verb = take_verb(verbs, &line);
    return verb ? verb->run(session, line) : refuse_verb(verbs, line);
}

bool execute(struct session *session, const char *line)
{
    if (!*line || *line == '#' || (session->runs_due && strcmp(line, "silent") == 0))
        return true;
    if (session->depth == MOST_DEPTH)
        return fail("Commands are nested too deeply.");
    if (is_cancelled())
        return false;
    /* A loop in a script makes values without end, while the program stands still. */
    clew_target *target = current_target(session);
    uint64_t epoch = session->epoch;
    clew_mark values = target ? clew_target_mark(target) : (clew_mark){0};
    size_t mark = scratch_mark();
    session->depth++;
    bool is_done = dispatch(session, line) && run_due(session);
    session->depth--;
    if (target && session->epoch == epoch)
        clew_target_release(target, values);
    scratch_release(mark);
    return is_done;
}

/* What an empty line means after `line`. */
static const char *repetition_of(const struct session *session, const char *line)
{
    const char *rest = line;
    const struct verb *verb = take_verb(verbs, &rest);
    if (find_macro(session, line) || (verb && verb->flags & VERB_REPEATS))
        return line;
    if (!verb || !(verb->flags & VERB_REPEATS_BARE))
        return "";
    return strcmp(rest, "-") == 0 ? line : scratch_copy(line, (size_t)(rest - line));
}

void converse(struct session *session)
{
    char *repetition = lasting_copy("");
    while (session->flow != FLOW_QUIT && !must_end()) {
        size_t mark = scratch_mark();
        session->flow = FLOW_ON;
        const char *line = read_line(session, session->settings.prompt);
        if (!line && take_signal(SIGINT)) {
            fail("Quit");
        } else if (!line) {
            say("quit\n");
            do_quit(session, "");
        } else if (*line) {
            if (session->editor)
                editor_remember(session->editor, line);
            replace_text(&repetition, repetition_of(session, line));
            execute(session, line);
        } else {
            execute(session, repetition);
        }
        scratch_release(mark);
    }
    free(repetition);
}

bool do_source(struct session *session, const char *text)
{
    if (!*text)
        return fail("source command requires file name of file to source.");
    const char *path = path_from(text);
    struct reader reader = {.file = fopen(path, "re")};
    if (!reader.file)
        return fail("%s: %s.", path, strerror(errno));
    bool is_done = run_reader(session, &reader);
    if (ferror(reader.file))
        is_done = fail("%s: %s.", path, strerror(errno));
    else if (!is_done && session->depth < MOST_DEPTH / 10)
        fail("%s:%zu: Error in sourced command file.", path, reader.line_count);
    fclose(reader.file);
    return is_done;
}

bool do_quit(struct session *session, const char *text)
{
    int64_t status = 0;
    if (*text && !evaluate_integer(session, text, &status))
        return false;
    const char *question = scratch_format(
        "A debugging session is active.\n\n\tInferior 1 [process %d] will be %s.\n\nQuit anyway?",
        clew_debugger_pid(session->debugger),
        session->state == PROGRAM_ATTACHED ? "detached" : "killed");
    if (is_running(session) && !confirm(session, question))
        return fail("Not confirmed.");
    session->exit_status = (int)(status & 255);
    session->flow = FLOW_QUIT;
    return true;
}
