/* The commands that change or delete breakpoints and watchpoints. */
#include <string.h>

#include "cli/debug/input.h"
#include "cli/debug/places.h"
#include "cli/debug/points.h"
#include "cli/debug/sources.h"
#include "cli/debug/values.h"

static struct point *need_point(struct session *session, int64_t number)
{
    for (size_t i = 0; i < session->point_count; i++) {
        if (session->points[i].number == number)
            return &session->points[i];
    }
    fail("No breakpoint number %" PRId64 ".", number);
    return NULL;
}

static struct point *take_point(struct session *session, const char **text)
{
    int64_t number;
    if (!**text) {
        fail("Argument required (a breakpoint number).");
        return NULL;
    }
    return take_integer(session, text, &number) ? need_point(session, number) : NULL;
}

/* A number that is not in use is worth a word, and is no failure. */
static bool choose_points(struct session *session, const char *text, struct numbers *chosen)
{
    take_name(&text, "breakpoints", 1);
    if (!take_numbers(session, text, chosen))
        return false;
    for (size_t i = 0; i < chosen->count; i++) {
        if (chosen->ranges[i].first == chosen->ranges[i].last)
            need_point(session, chosen->ranges[i].first);
    }
    return true;
}

static bool set_trigger(struct session *session, const struct point *point, clew_trigger trigger)
{
    clew_error error;
    return clew_debugger_set_trigger(session->debugger, point->id, &trigger, &error) ||
           fail_with(&error);
}

bool do_delete(struct session *session, const char *text)
{
    if (take_name(&text, "display", 1))
        return do_undisplay(session, text);
    struct numbers chosen;
    if (!choose_points(session, text, &chosen))
        return false;
    if (!chosen.count && session->point_count && !confirm(session, "Delete all breakpoints?"))
        return true;
    for (size_t i = session->point_count; i--;) {
        if (is_among(&chosen, session->points[i].number))
            delete_point(session, &session->points[i]);
    }
    return true;
}

static bool shares_a_site(const clew_breakpoint *breakpoint, const clew_site *sites, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < breakpoint->site_count; j++) {
            if (breakpoint->sites[j].address == sites[i].address)
                return true;
        }
    }
    return false;
}

bool do_clear(struct session *session, const char *text)
{
    clew_place place;
    clew_target *target = need_target(session);
    if (!target || !parse_place(session, text, &place))
        return false;
    const clew_site *sites;
    size_t count;
    clew_error error;
    if (!clew_target_find_sites(target, &place, &sites, &count, &error))
        return fail_with(&error);
    const char *numbers = "";
    size_t before = session->point_count;
    for (size_t i = before; i--;) {
        struct point *point = &session->points[i];
        if (shares_a_site(breakpoint_of(session, point), sites, count) ||
            (!is_watchpoint(point) && !count && strcmp(point->text, text) == 0)) {
            numbers = scratch_format("%d %s", point->number, numbers);
            delete_point(session, point);
        }
    }
    size_t deleted = before - session->point_count;
    if (!deleted)
        return fail("No breakpoint at %s.", *text ? text : "this line");
    if (deleted > 1 || is_chatty(session))
        say("Deleted breakpoint%s %s\n", deleted > 1 ? "s" : "", numbers);
    return true;
}

bool set_disabled(struct session *session, const struct point *point, bool is_disabled)
{
    clew_trigger trigger = breakpoint_of(session, point)->trigger;
    trigger.is_disabled = is_disabled;
    return set_trigger(session, point, trigger);
}

static bool switch_points(struct session *session, const char *text, bool is_disabled)
{
    if (take_name(&text, "display", 2))
        return switch_displays(session, text, is_disabled);
    enum fate fate = FATE_KEEP;
    if (!is_disabled && take_name(&text, "once", 1))
        fate = FATE_DISABLE;
    else if (!is_disabled && take_name(&text, "delete", 2))
        fate = FATE_DELETE;
    struct numbers chosen;
    bool is_done = choose_points(session, text, &chosen);
    for (size_t i = 0; is_done && i < session->point_count; i++) {
        struct point *point = &session->points[i];
        if (!is_among(&chosen, point->number))
            continue;
        is_done = set_disabled(session, point, is_disabled);
        if (fate != FATE_KEEP)
            point->fate = fate;
    }
    return is_done;
}

bool do_enable(struct session *session, const char *text)
{
    return switch_points(session, text, false);
}

bool do_disable(struct session *session, const char *text)
{
    return switch_points(session, text, true);
}

bool do_condition(struct session *session, const char *text)
{
    const struct point *point = take_point(session, &text);
    if (!point || (*text && !check_syntax(text)))
        return false;
    clew_trigger trigger = breakpoint_of(session, point)->trigger;
    trigger.condition = *text ? text : NULL;
    if (!*text && is_chatty(session))
        say("Breakpoint %d now unconditional.\n", point->number);
    return set_trigger(session, point, trigger);
}

static bool ignore(struct session *session, const struct point *point, int64_t count,
                   const char *ending)
{
    clew_trigger trigger = breakpoint_of(session, point)->trigger;
    trigger.ignore_count = count > 0 ? (uint64_t)count : 0;
    if (!set_trigger(session, point, trigger))
        return false;
    if (!is_chatty(session))
        return true;
    if (count <= 0)
        say("Will stop next time breakpoint %d is reached.", point->number);
    else if (count == 1)
        say("Will ignore next crossing of breakpoint %d.", point->number);
    else
        say("Will ignore next %" PRId64 " crossings of breakpoint %d.", count, point->number);
    say_block(ending);
    return true;
}

bool do_ignore(struct session *session, const char *text)
{
    int64_t count;
    const struct point *point = take_point(session, &text);
    if (point && !*text)
        return fail("Second argument (specified ignore-count) is missing.");
    return point && evaluate_integer(session, text, &count) && ignore(session, point, count, "\n");
}

bool ignore_this_stop(struct session *session, int64_t count)
{
    bool has_any = false;
    for (size_t i = 0; i < session->point_count; i++) {
        if (!session->points[i].has_stopped)
            continue;
        has_any = true;
        if (!ignore(session, &session->points[i], count, "  "))
            return false;
    }
    if (!has_any && is_chatty(session))
        say("Not stopped at any breakpoint; argument ignored.\n");
    return true;
}

bool do_commands(struct session *session, const char *text)
{
    if (!*text && !session->last_point_number)
        return fail("Argument required (one or more breakpoint numbers).");
    if (!*text)
        text = scratch_format("%d", session->last_point_number);
    struct numbers chosen;
    if (!choose_points(session, text, &chosen))
        return false;
    if (is_interactive(session)) {
        say("Type commands for breakpoint(s) %s, one per line.\n", text);
        say("End with a line saying just \"end\".\n");
    }
    const struct texts *commands = read_block(session);
    for (size_t i = 0; commands && i < session->point_count; i++) {
        if (is_among(&chosen, session->points[i].number)) {
            texts_clear(&session->points[i].commands);
            texts_add_all(&session->points[i].commands, commands);
        }
    }
    return commands;
}
