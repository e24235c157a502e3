/* backtrace, choosing a frame, and what a frame holds. */
#include <regex.h>
#include <string.h>

#include "cli/debug/frames.h"
#include "cli/debug/input.h"
#include "cli/debug/sources.h"
#include "cli/debug/values.h"

/* Returns how many it printed. `filter` may be NULL. */
static size_t say_variables(struct session *session, clew_value_list list, const regex_t *filter,
                            const char *indent)
{
    clew_print_options options = print_options(session, &(struct format){0});
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++) {
        const char *name = clew_value_name(list.items[i]);
        if (!name || (filter && regexec(filter, name, 0, NULL, 0) != 0))
            continue;
        say("%s%s = ", indent, name);
        say_block(formatted(list.items[i], &options));
        say("\n");
        count++;
    }
    return count;
}

static bool has_variables(clew_frame *frame)
{
    if (!clew_frame_function(frame).tag)
        say("No symbol table info available.\n");
    return clew_frame_function(frame).tag;
}

static size_t count_frames(struct session *session, clew_frame *frame)
{
    size_t count = 0;
    for (; frame && count < session->settings.most_frames; frame = caller_of(session, frame))
        count++;
    return count;
}

static void say_end(clew_frame *last)
{
    if (clew_frame_caller(last) || clew_frame_end(last) == CLEW_END_OUTERMOST)
        return;
    char *reason = scratch_format("%s", clew_end_name(clew_frame_end(last)));
    for (char *gap; (gap = strchr(reason, '_'));)
        *gap = ' ';
    say("Backtrace stopped: %s\n", reason);
}

static bool take_full(const char **text)
{
    return take_name(text, "full", 1) || take_flag(text, "full");
}

bool do_backtrace(struct session *session, const char *text)
{
    if (!session->thread)
        return fail("No stack.");
    bool is_full = take_full(&text);
    int64_t count = INT64_MAX;
    if (*text && !take_number(&text, &count) && !take_integer(session, &text, &count))
        return false;
    is_full |= take_full(&text);
    clew_frame *frame = innermost_frame(session, session->thread);
    if (!frame)
        return fail("No stack: %s.", clew_end_name(session->thread->end));
    int64_t first = count < 0 ? (int64_t)count_frames(session, frame) + count : 0;
    for (int64_t level = 0; frame && level < session->settings.most_frames; level++) {
        if (level == count) {
            if (is_chatty(session))
                say("(More stack frames follow...)\n");
            break;
        }
        if (is_cancelled())
            return false;
        size_t mark = scratch_mark();
        if (level >= first)
            say_frame(session, frame, (size_t)level);
        if (level >= first && is_full && has_variables(frame) &&
            !say_variables(session, clew_frame_locals(frame), NULL, "        "))
            say("No locals.\n");
        clew_frame *caller = caller_of(session, frame);
        if (!caller)
            say_end(frame);
        frame = caller;
        scratch_release(mark);
    }
    return true;
}

/* Selects that level, or the nearest that there is. */
static void select_level(struct session *session, int64_t level)
{
    clew_frame *frame = innermost_frame(session, session->thread);
    for (session->level = 0; (int64_t)session->level < level; session->level++) {
        frame = caller_of(session, frame);
        if (!frame)
            break;
    }
}

static bool select_function(struct session *session, const char *name)
{
    clew_frame *frame = innermost_frame(session, session->thread);
    for (size_t level = 0; frame; frame = caller_of(session, frame), level++) {
        if (strcmp(function_name(frame), name) == 0) {
            session->level = level;
            return true;
        }
    }
    return fail("No frame for function \"%s\".", name);
}

static bool select_frame(struct session *session, const char *text)
{
    if (take_name(&text, "function", 4))
        return select_function(session, text);
    take_name(&text, "level", 5);
    int64_t level;
    if (!take_integer(session, &text, &level))
        return false;
    size_t before = session->level;
    select_level(session, level);
    if ((int64_t)session->level == level)
        return true;
    session->level = before;
    return fail("No frame at level %" PRId64 ".", level);
}

/* `all`, `N` for the innermost frames or `-N` for the outermost; then flags and a command. */
static bool apply(struct session *session, const char *text)
{
    int64_t count = INT64_MAX;
    if (!take_name(&text, "all", 3) && !take_number(&text, &count))
        return fail("Missing COUNT argument.");
    struct apply_flags flags = {0};
    while (take_apply_flag(&text, &flags))
        continue;
    if (!*text)
        return fail("Please specify a command to apply on the selected frames");
    clew_frame *frame = innermost_frame(session, session->thread);
    int64_t first = count < 0 ? (int64_t)count_frames(session, frame) + count : 0;
    uint64_t epoch = session->epoch;
    for (int64_t level = 0; frame && level != count && session->flow == FLOW_ON; level++) {
        if (level >= first && !flags.is_quiet)
            say_frame(session, frame, (size_t)level);
        if (is_cancelled() ||
            (level >= first && !run_in_frame(session, session->thread, (size_t)level, text) &&
             !flags.goes_on))
            return false;
        frame = session->epoch == epoch ? caller_of(session, frame) : NULL;
    }
    return true;
}

bool do_frame(struct session *session, const char *text)
{
    if (take_name(&text, "apply", 5))
        return need_frame(session, "No stack.") && apply(session, text);
    if (!need_frame(session, "No stack.") || (*text && !select_frame(session, text)))
        return false;
    show_frame(session, WITH_LEVEL);
    return true;
}

static bool move(struct session *session, const char *text, int direction, const char *complaint)
{
    int64_t count = 1;
    if (!need_frame(session, "No stack.") || (*text && !evaluate_integer(session, text, &count)))
        return false;
    size_t before = session->level;
    count = count > INT32_MAX ? INT32_MAX : count < -INT32_MAX ? -INT32_MAX : count;
    select_level(session, (int64_t)before + direction * count);
    if (session->level == before && !*text)
        return fail("%s", complaint);
    show_frame(session, WITH_LEVEL);
    return true;
}

bool do_up(struct session *session, const char *text)
{
    return move(session, text, 1, "Initial frame selected; you cannot go up.");
}

bool do_down(struct session *session, const char *text)
{
    return move(session, text, -1, "Bottom (innermost) frame selected; you cannot go down.");
}

static bool list_variables(struct session *session, const char *pattern,
                           clew_value_list (*list)(clew_frame *), const char *noun)
{
    clew_frame *frame = need_frame(session, "No frame selected.");
    if (!frame || !has_variables(frame))
        return frame;
    regex_t filter;
    if (regcomp(&filter, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return fail("Invalid regular expression: %s", pattern);
    if (!say_variables(session, list(frame), &filter, ""))
        say("No %s%s.\n", *pattern ? "matching " : "", noun);
    regfree(&filter);
    return true;
}

bool info_args(struct session *session, const char *text)
{
    return list_variables(session, text, clew_frame_args, "arguments");
}

bool info_locals(struct session *session, const char *text)
{
    return list_variables(session, text, clew_frame_locals, "locals");
}

bool info_frame(struct session *session, const char *text)
{
    (void)text;
    clew_frame *frame = need_frame(session, "No stack.");
    if (!frame)
        return false;
    uint64_t cfa = 0, callers_cfa;
    clew_frame_cfa(frame, &cfa);
    clew_frame *outermost = frame, *caller = caller_of(session, frame);
    while (is_inlined(outermost))
        outermost = clew_frame_caller(outermost);
    clew_source_frame source = source_frame_of(frame);
    say("Stack level %zu, frame at 0x%" PRIx64 ":\n", session->level, cfa);
    say(" %s = 0x%" PRIx64 " in %s", pc_name(frame), clew_frame_pc(frame), function_name(frame));
    if (source.file)
        say(" (%s:%u)", shown_path(session, source.file, clew_frame_pc(frame)), source.line);
    if (clew_frame_caller(outermost))
        say("; saved %s = 0x%" PRIx64, pc_name(frame), clew_frame_pc(clew_frame_caller(outermost)));
    say("\n");
    if (source.inlined)
        say(" inlined into frame %zu\n", session->level + 1);
    else if (clew_frame_cfa(caller, &callers_cfa))
        say(" called by frame at 0x%" PRIx64 "\n", callers_cfa);
    if (source.file)
        say(" source language %s.\n", language_name(clew_frame_language(frame)));
    say(" args: ");
    say_arguments(session, frame);
    say("\n Previous frame's sp is 0x%" PRIx64 "\n", cfa);
    return true;
}
