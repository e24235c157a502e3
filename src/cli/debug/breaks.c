/* The commands that set breakpoints and watchpoints. */
#include <stdlib.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/debug/places.h"
#include "cli/debug/points.h"
#include "cli/debug/sources.h"
#include "cli/debug/values.h"

/* Whether `if ...`, `thread N` or `goroutine N` starts here. */
static bool starts_clause(const char *text)
{
    int64_t number;
    if (take_name(&text, "if", 2))
        return true;
    return (take_name(&text, "thread", 6) || take_name(&text, "goroutine", 9)) &&
           (*text == '$' || take_number(&text, &number));
}

/* It need not have started yet. */
static bool take_goroutine(struct session *session, const char **text, uint64_t *goroutine_id)
{
    int64_t id;
    if (!take_integer(session, text, &id))
        return false;
    *goroutine_id = (uint64_t)id;
    return id > 0 || fail("Unknown goroutine %" PRId64 ".", id);
}

/* Splits `SUBJECT [thread N] [goroutine N] [if CONDITION]`. NULL after a complaint. */
static char *split_clauses(struct session *session, const char *text, clew_trigger *trigger)
{
    const char *rest = text;
    while (*rest && !starts_clause(rest))
        rest = skip_spaces(rest + strcspn(rest, SPACES));
    char *subject = trimmed(text, (size_t)(rest - text));
    *trigger = (clew_trigger){.asks = true};
    if (take_name(&rest, "thread", 6) && !take_thread(session, &rest, &trigger->thread_id))
        return NULL;
    if (take_name(&rest, "goroutine", 9) && !take_goroutine(session, &rest, &trigger->goroutine_id))
        return NULL;
    if (take_name(&rest, "if", 2))
        trigger->condition = rest;
    else if (*rest && !fail("Junk at end of arguments."))
        return NULL;
    return !trigger->condition || check_syntax(trigger->condition) ? subject : NULL;
}

static void announce(struct session *session, const struct point *point)
{
    const clew_breakpoint *breakpoint = breakpoint_of(session, point);
    const clew_site *site = breakpoint->sites;
    say("%s %d", title_of(point), point->number);
    if (point->kind == POINT_CATCH)
        say(" (%s)\n", point->text);
    else if (!breakpoint->site_count)
        say(" (%s) pending.\n", point->text);
    else if (breakpoint->site_count > 1)
        say(" at 0x%" PRIx64 ": %s. (%zu locations)\n", site->address, point->text,
            breakpoint->site_count);
    else if (site->file)
        say(" at 0x%" PRIx64 ": file %s, line %u.\n", site->address,
            shown_path(session, site->file, site->address), site->line);
    else
        say(" at 0x%" PRIx64 "\n", site->address);
}

static bool add_breakpoint(struct session *session, const clew_place *place,
                           const clew_trigger *trigger, struct point point)
{
    clew_error error;
    const clew_breakpoint *breakpoint =
        clew_debugger_break(session->debugger, place, trigger, &error);
    if (!breakpoint)
        return fail_with(&error);
    /* A core has no sites to offer the debugger, and a library may yet bring what is missing. */
    if (!breakpoint->site_count && session->state != PROGRAM_CORE && point.kind != POINT_CATCH &&
        !(explain_missing_place(session, place) && session->settings.allows_pending))
        return !clew_debugger_delete(session->debugger, breakpoint->id, NULL);
    announce(session, add_point(session, breakpoint, point));
    return true;
}

static bool break_at(struct session *session, const char *text, struct point point)
{
    clew_trigger trigger;
    clew_place place;
    if (session->program.path && !need_target(session))
        return false;
    point.text = split_clauses(session, text, &trigger);
    return point.text && parse_place(session, point.text, &place) &&
           add_breakpoint(session, &place, &trigger, point);
}

bool do_break(struct session *session, const char *text)
{
    return break_at(session, text, (struct point){.kind = POINT_BREAK});
}

bool do_tbreak(struct session *session, const char *text)
{
    return break_at(session, text, (struct point){.kind = POINT_BREAK, .fate = FATE_DELETE});
}

bool do_dprintf(struct session *session, const char *text)
{
    const char *place = take_until(&text, ",", "(<", ")>");
    if (*text != '"')
        return fail("Format string required");
    return break_at(session, place, (struct point){.kind = POINT_DPRINTF, .message = (char *)text});
}

bool do_catch(struct session *session, const char *text)
{
    static const struct {
        const char *name;
        const char *function;
    } events[] = {
        {"throw", "__cxa_throw"}, {"rethrow", "__cxa_rethrow"}, {"catch", "__cxa_begin_catch"}};
    clew_trigger trigger;
    char *event = split_clauses(session, text, &trigger);
    for (size_t i = 0; event && i < sizeof events / sizeof *events; i++) {
        if (strcmp(event, events[i].name) == 0)
            return add_breakpoint(session, &(clew_place){.function = events[i].function}, &trigger,
                                  (struct point){.kind = POINT_CATCH, .text = event});
    }
    return event && fail("clew can catch only \"throw\", \"rethrow\" and \"catch\".");
}

bool break_at_main(struct session *session)
{
    clew_site site;
    if (!clew_target_find_main(current_target(session), &site))
        return fail("Function \"main\" not defined.");
    /* By address, since by name it would be every namespace's main. */
    return add_breakpoint(session, &(clew_place){.address = site.address},
                          &(clew_trigger){.asks = true},
                          (struct point){.fate = FATE_DELETE, .text = "main"});
}

bool do_rbreak(struct session *session, const char *text)
{
    const char *file = take_file_prefix(&text);
    const clew_target_symbol *symbols;
    size_t count;
    if (!search_symbols(session, CLEW_SYMBOL_FUNCTION, text, &symbols, &count))
        return false;
    for (size_t i = 0; i < count && !is_cancelled(); i++) {
        const clew_target_symbol *symbol = &symbols[i];
        if (file && !(symbol->file && path_ends_with(symbol->file, file)))
            continue;
        /* One breakpoint takes all the overloads in a file. */
        if (i && strcmp(symbol->name, symbol[-1].name) == 0 && symbol->file == symbol[-1].file)
            continue;
        clew_place place = {.function = symbol->name, .file = symbol->file};
        if (add_breakpoint(session, &place, &(clew_trigger){.asks = true},
                           (struct point){.text = (char *)symbol->name}))
            say("%s;\n", symbol_declaration(symbol));
    }
    return true;
}

/* An expression for the memory that `text` names now, which no frame's end can invalidate. */
static const char *fixed_location(struct session *session, const char *text)
{
    clew_value *value = evaluate(session, text);
    uint64_t address;
    if (!value || !(clew_value_address(value, &address) || fail("It is not in memory.")))
        return NULL;
    return scratch_format("*(%s *)0x%" PRIx64, clew_value_type_name(value), address);
}

static bool watch(struct session *session, const char *text, enum point_kind kind)
{
    static const clew_watch_kind kinds[] = {[POINT_WATCH] = CLEW_WATCH_CHANGE,
                                            [POINT_READ_WATCH] = CLEW_WATCH_READ,
                                            [POINT_ACCESS_WATCH] = CLEW_WATCH_ACCESS};
    bool is_location = take_flag(&text, "location");
    clew_trigger trigger;
    char *typed = split_clauses(session, text, &trigger);
    if (!typed || !need_target(session))
        return false;
    if (session->core)
        return need_process(session);
    if (!*typed)
        return fail("Argument required (expression to compute).");
    const char *expression = is_location ? fixed_location(session, typed) : typed;
    if (!expression || !evaluate_type(session, expression, NULL))
        return false;
    clew_error error;
    const clew_breakpoint *breakpoint = clew_debugger_watch(
        session->debugger, selected_frame(session), expression, kinds[kind], &trigger, &error);
    if (!breakpoint)
        return fail_with(&error);
    typed = scratch_format("%s%s", is_location ? "-location " : "", typed);
    const struct point *point =
        add_point(session, breakpoint, (struct point){.kind = kind, .text = typed});
    say("%s %d: %s\n", title_of(point), point->number, point->text);
    return true;
}

bool do_watch(struct session *session, const char *text)
{
    return watch(session, text, POINT_WATCH);
}

bool do_rwatch(struct session *session, const char *text)
{
    return watch(session, text, POINT_READ_WATCH);
}

bool do_awatch(struct session *session, const char *text)
{
    return watch(session, text, POINT_ACCESS_WATCH);
}
