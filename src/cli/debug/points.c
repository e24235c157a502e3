#include "cli/debug/points.h"

#include <stdlib.h>

#include "cli/debug/frames.h"
#include "cli/debug/sources.h"
#include "cli/debug/values.h"
#include "cli/grow_array.h"

static const struct {
    const char *title;
    const char *type;
} kinds[] = {
    [POINT_BREAK] = {"Breakpoint", "breakpoint"},
    [POINT_DPRINTF] = {"Dprintf", "dprintf"},
    [POINT_CATCH] = {"Catchpoint", "catchpoint"},
    [POINT_WATCH] = {"Hardware watchpoint", "hw watchpoint"},
    [POINT_READ_WATCH] = {"Hardware read watchpoint", "read watchpoint"},
    [POINT_ACCESS_WATCH] = {"Hardware access (read/write) watchpoint", "acc watchpoint"},
};

bool is_watchpoint(const struct point *point)
{
    return point->kind >= POINT_WATCH;
}

const char *title_of(const struct point *point)
{
    bool is_temporary = point->kind == POINT_BREAK && point->fate == FATE_DELETE;
    return is_temporary ? "Temporary breakpoint" : kinds[point->kind].title;
}

struct point *add_point(struct session *session, const clew_breakpoint *breakpoint,
                        struct point point)
{
    point.id = breakpoint->id;
    point.number = ++session->last_point_number;
    point.text = lasting_copy(point.text);
    point.message = point.message ? lasting_copy(point.message) : NULL;
    set_number(session, "bpnum", point.number);
    session->points = grow_array(session->points, session->point_count, sizeof point);
    session->points[session->point_count] = point;
    return &session->points[session->point_count++];
}

void delete_point(struct session *session, struct point *point)
{
    clew_debugger_delete(session->debugger, point->id, NULL);
    free(point->text);
    free(point->message);
    texts_clear(&point->commands);
    remove_item(session->points, &session->point_count, (size_t)(point - session->points),
                sizeof *point);
}

static int compare_id(const void *id, const void *point)
{
    return *(const int *)id - ((const struct point *)point)->id;
}

struct point *point_with_id(const struct session *session, int id)
{
    if (!session->point_count)
        return NULL;
    return bsearch(&id, session->points, session->point_count, sizeof(struct point), compare_id);
}

const clew_breakpoint *breakpoint_of(const struct session *session, const struct point *point)
{
    /* The debugger has those of our points that are not lost, in the same order. */
    for (size_t index = (size_t)(point - session->points) + 1; index--;) {
        const clew_breakpoint *breakpoint = clew_debugger_breakpoint(session->debugger, index);
        if (breakpoint && breakpoint->id == point->id)
            return breakpoint;
    }
    return NULL;
}

void forget_lost_points(struct session *session)
{
    for (size_t i = session->point_count; i--;) {
        const clew_breakpoint *breakpoint = breakpoint_of(session, &session->points[i]);
        if (!breakpoint || (breakpoint->trigger.thread_id && session->state == PROGRAM_NONE))
            delete_point(session, &session->points[i]);
    }
}

void note_hit_counts(struct session *session)
{
    for (size_t i = 0; i < session->point_count; i++) {
        const clew_breakpoint *breakpoint = breakpoint_of(session, &session->points[i]);
        if (breakpoint)
            session->points[i].hit_count = breakpoint->hit_count;
    }
}

void clear_hit_counts(struct session *session)
{
    for (size_t i = 0; i < session->point_count; i++)
        session->points[i].hit_count = 0;
}

bool should_stop(void *context, const clew_breakpoint *breakpoint, clew_frame *frame)
{
    struct session *session = context;
    struct point *point = point_with_id(session, breakpoint->id);
    if (!point)
        return is_errand_done(session, breakpoint, frame);
    if (point->kind != POINT_DPRINTF) {
        point->has_stopped = true;
        return true;
    }
    size_t mark = scratch_mark();
    clew_context names = context_in(session, frame);
    say_printf(&names, point->message);
    say_flush();
    scratch_release(mark);
    return false;
}

void settle_points(struct session *session)
{
    forget_lost_points(session);
    for (size_t i = 0; i < session->point_count; i++) {
        struct point *point = &session->points[i];
        if (!point->has_stopped)
            continue;
        texts_add_all(&session->due, &point->commands);
        if (point->fate == FATE_DISABLE)
            set_disabled(session, point, true);
        if (point->fate == FATE_DELETE)
            delete_point(session, &session->points[i--]);
    }
}

static void say_site(struct session *session, const clew_site *site)
{
    say("0x%016" PRIx64 " ", site->address);
    if (site->file)
        say("in %s at %s:%u\n", site->function ? site->function : "??",
            shown_path(session, site->file, site->address), site->line);
    else
        say("%s\n", symbol_at(current_target(session), site->address));
}

static void say_details(struct session *session, const struct point *point,
                        const clew_trigger *trigger)
{
    if (trigger->condition)
        say("\tstop only if %s\n", trigger->condition);
    if (trigger->thread_id)
        say("\tstop only in thread %d\n", thread_number(session, trigger->thread_id));
    if (trigger->goroutine_id)
        say("\tstop only in goroutine %" PRIu64 "\n", trigger->goroutine_id);
    if (point->hit_count)
        say("\t%s already hit %" PRIu64 " time%s\n",
            point->kind == POINT_CATCH ? "catchpoint" : "breakpoint", point->hit_count,
            point->hit_count == 1 ? "" : "s");
    if (trigger->ignore_count)
        say("\tignore next %" PRIu64 " hits\n", trigger->ignore_count);
    if (point->message)
        say("        printf %s\n", point->message);
    for (size_t i = 0; i < point->commands.count; i++)
        say("        %s\n", point->commands.items[i]);
}

static void say_point(struct session *session, const struct point *point)
{
    static const char *const fates[] = {"keep", "dis", "del"};
    const clew_breakpoint *breakpoint = breakpoint_of(session, point);
    say("%-7d %-14s %-4s %-3s ", point->number, kinds[point->kind].type, fates[point->fate],
        breakpoint->trigger.is_disabled ? "n" : "y");
    size_t site_count = point->kind == POINT_CATCH ? 0 : breakpoint->site_count;
    if (point->kind == POINT_CATCH)
        say("%-19sexception %s\n", "", point->text);
    else if (site_count == 1)
        say_site(session, breakpoint->sites);
    else if (site_count)
        say("%-19s\n", "<MULTIPLE>");
    else
        say("%-19s%s\n", is_watchpoint(point) ? "" : "<PENDING>", point->text);
    say_details(session, point, &breakpoint->trigger);
    for (size_t i = 0; site_count > 1 && i < site_count; i++) {
        say("%-28s%-4s", scratch_format("%d.%zu", point->number, i + 1),
            breakpoint->trigger.is_disabled ? "y-" : "y");
        say_site(session, &breakpoint->sites[i]);
    }
}

static bool list_points(struct session *session, const char *text, bool has_breakpoints)
{
    struct numbers chosen;
    if (!take_numbers(session, text, &chosen))
        return false;
    if (session->point_count && session->program.path && !need_target(session))
        return false;
    bool has_any = false;
    for (size_t i = 0; i < session->point_count; i++) {
        const struct point *point = &session->points[i];
        if (!is_among(&chosen, point->number) || !(has_breakpoints || is_watchpoint(point)))
            continue;
        if (!has_any)
            say("Num     Type           Disp Enb Address            What\n");
        has_any = true;
        say_point(session, point);
    }
    if (!has_any && *text)
        say("No %swatchpoint matching '%s'.\n", has_breakpoints ? "breakpoint or " : "", text);
    else if (!has_any)
        say("No %swatchpoints.\n", has_breakpoints ? "breakpoints or " : "");
    return true;
}

bool info_breakpoints(struct session *session, const char *text)
{
    return list_points(session, text, true);
}

bool info_watchpoints(struct session *session, const char *text)
{
    return list_points(session, text, false);
}
