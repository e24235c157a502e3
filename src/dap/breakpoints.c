/* Breakpoints of all kinds. A client sends each set whole, and may do so before there is a program.
 */
#include <stdlib.h>

#include "dap/point.h"

#define MOST_IN_SET 10000

static const struct {
    const char *keys[2]; /* those that say where it is */
    const char *reason;
} point_kinds[] = {
    [AT_LINE] = {{"line", "line"}, "breakpoint"},
    [AT_FUNCTION] = {{"name", "name"}, "function breakpoint"},
    [AT_INSTRUCTION] = {{"instructionReference", "offset"}, "instruction breakpoint"},
    [AT_EXCEPTION] = {{"filterId", "filterId"}, "exception"},
    [AT_DATA] = {{"dataId", "accessType"}, "data breakpoint"},
};

static struct point *point_of(const struct session *session, const clew_breakpoint *breakpoint)
{
    struct point *point = breakpoint ? session->points : NULL;
    while (point && point->installed != breakpoint->id)
        point = point->next;
    return point;
}

const char *exception_caught_by(struct session *session, const clew_breakpoint *breakpoint)
{
    return filter_label(point_of(session, breakpoint));
}

/* The debugger names the first that asked for the stop. One that has no terms must have too. */
static bool stops_at(const clew_breakpoint *breakpoint, uint64_t address)
{
    const clew_trigger *trigger = &breakpoint->trigger;
    if (trigger->condition || trigger->message || trigger->ignore_count || trigger->period ||
        trigger->last_hit)
        return false;
    for (size_t i = 0; i < breakpoint->site_count; i++) {
        if (breakpoint->sites[i].address == address)
            return true;
    }
    return false;
}

void describe_hit(struct session *session, const clew_breakpoint *breakpoint, json_t *event)
{
    const struct point *point = point_of(session, breakpoint);
    if (!point)
        return;
    put(event, "reason", json_string(point_kinds[point->kind].reason));
    json_t *ids = json_pack("[I]", point->id);
    uint64_t pc = clew_frame_pc(clew_debugger_frame(session->debugger, session->stop.thread));
    const clew_breakpoint *other;
    for (size_t i = 0;
         point->kind != AT_DATA && (other = clew_debugger_breakpoint(session->debugger, i)); i++) {
        if (other->id != breakpoint->id && stops_at(other, pc) && point_of(session, other))
            json_array_append_new(ids, json_integer(point_of(session, other)->id));
    }
    put(event, "hitBreakpointIds", ids);
}

static json_t *describe_point(struct session *session, const struct point *point,
                              const clew_breakpoint *installed)
{
    const clew_site *site = installed && installed->site_count ? installed->sites : NULL;
    bool is_verified = site || (installed && point->kind >= AT_EXCEPTION);
    json_t *described = json_pack("{sI sb}", "id", point->id, "verified", is_verified);
    if (!is_verified) {
        put(described, "reason", json_string(point->flaw ? "failed" : "pending"));
        put(described, "message",
            point->flaw ? json_incref(point->flaw) : json_string("No code for it is loaded yet."));
    }
    if (site && point->kind != AT_EXCEPTION) {
        add_source_place(session, described, site->module, site->file, site->line);
        put(described, "instructionReference", text_of_address(site->address));
    } else if (point->kind == AT_LINE && json_is_integer(json_object_get(point->wish, "line"))) {
        json_object_set(described, "line", json_object_get(point->wish, "line"));
    }
    return described;
}

static void send_news(struct session *session, const char *reason, json_t *described)
{
    wire_send_event(&session->wire, "breakpoint",
                    json_pack("{ss so}", "reason", reason, "breakpoint", described));
}

void announce_point(void *session, const clew_breakpoint *breakpoint)
{
    const struct point *point = point_of(session, breakpoint);
    if (point && point->kind != AT_EXCEPTION)
        send_news(session, "changed", describe_point(session, point, breakpoint));
}

static void uninstall(struct session *session, struct point *point)
{
    if (!point->installed)
        return;
    if (session->stop.breakpoint && session->stop.breakpoint->id == point->installed)
        session->stop.breakpoint = NULL;
    clew_debugger_delete(session->debugger, point->installed, NULL);
    point->installed = 0;
}

/* What is wrong with one breakpoint does not fail the request. Returns its description. */
static json_t *bring_up_to_date(struct session *session, struct point *point)
{
    install_point(session, point);
    json_decref(point->flaw);
    point->flaw = session->failure;
    session->failure = NULL;
    if (point->flaw)
        uninstall(session, point);
    return describe_point(session, point, installed_for(session, point));
}

static void remove_point(struct point **link)
{
    struct point *point = *link;
    *link = point->next;
    json_decref(point->path);
    json_decref(point->program_path);
    json_decref(point->wish);
    json_decref(point->flaw);
    free(point);
}

void drop_spent_points(struct session *session)
{
    const clew_stop *stop = &session->stop;
    int leaving =
        stop->reason == CLEW_STOP_OUT_OF_SCOPE && stop->breakpoint ? stop->breakpoint->id : 0;
    for (struct point **link = &session->points; *link;) {
        struct point *point = *link;
        if (point->kind == AT_DATA && point->installed &&
            (point->installed == leaving || !installed_for(session, point))) {
            send_news(session, "removed", json_pack("{sI sb}", "id", point->id, "verified", false));
            remove_point(link);
        } else {
            link = &point->next;
        }
    }
}

void install_points(struct session *session)
{
    drop_spent_points(session);
    for (struct point *point = session->points; point; point = point->next)
        send_news(session, "changed", bring_up_to_date(session, point));
}

void free_points(struct session *session)
{
    while (session->points)
        remove_point(&session->points);
}

static bool are_same(const json_t *a, const json_t *b)
{
    return a == b || json_equal(a, b);
}

static bool is_of_set(const struct point *point, const struct point *model)
{
    return point->kind == model->kind && are_same(point->path, model->path);
}

static bool is_at_same_place(const struct point *point, const json_t *wish)
{
    const char *const *keys = point_kinds[point->kind].keys;
    return are_same(json_object_get(point->wish, keys[0]), json_object_get(wish, keys[0])) &&
           are_same(json_object_get(point->wish, keys[1]), json_object_get(wish, keys[1]));
}

/* One that stays where it was keeps its id and its count of hits. NULL without memory. */
static struct point *point_for(struct session *session, const struct point *model, json_t *wish)
{
    struct point **link = &session->points;
    while (*link &&
           ((*link)->is_wanted || !is_of_set(*link, model) || !is_at_same_place(*link, wish)))
        link = &(*link)->next;
    if (!*link && (*link = malloc(sizeof **link)))
        **link = (struct point){
            .id = ++session->point_count, .kind = model->kind, .path = json_incref(model->path)};
    if (*link) {
        json_decref((*link)->wish);
        (*link)->wish = json_incref(wish);
        (*link)->is_wanted = true;
    }
    return *link;
}

/* The old ones go first, since there are few debug registers. */
static json_t *replace_set(struct session *session, struct point model, json_t *wishes)
{
    size_t count = json_array_size(wishes);
    if (count > MOST_IN_SET)
        return refuse(session, "There are too many breakpoints.");
    struct point **chosen = calloc(count + 1, sizeof *chosen);
    if (!chosen)
        return refuse(session, "Out of memory.");
    for (size_t i = 0; i < count; i++)
        chosen[i] = point_for(session, &model, json_array_get(wishes, i));
    for (struct point **link = &session->points; *link;) {
        if (is_of_set(*link, &model) && !(*link)->is_wanted) {
            uninstall(session, *link);
            remove_point(link);
        } else {
            (*link)->is_wanted = false;
            link = &(*link)->next;
        }
    }
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, chosen[i] ? bring_up_to_date(session, chosen[i])
                                              : json_pack("{sb}", "verified", false));
    free(chosen);
    return json_pack("{so}", "breakpoints", list);
}

/* Objects that have each item of `items` under `key`. */
static json_t *wishes_of(json_t *items, const char *key)
{
    json_t *wishes = json_array();
    for (size_t i = 0; i < json_array_size(items); i++)
        json_array_append_new(wishes, json_pack("{sO}", key, json_array_get(items, i)));
    return wishes;
}

json_t *on_set_breakpoints(struct session *session, json_t *arguments)
{
    struct point model = {.kind = AT_LINE,
                          .path = path_of_source(session, json_object_get(arguments, "source"))};
    if (!model.path)
        return refuse(session, "The source has no path.");
    json_t *wishes = json_incref(json_object_get(arguments, "breakpoints"));
    if (!wishes)
        wishes = wishes_of(json_object_get(arguments, "lines"), "line");
    json_t *body = replace_set(session, model, wishes);
    json_decref(wishes);
    json_decref(model.path);
    return body;
}

json_t *on_set_exception_breakpoints(struct session *session, json_t *arguments)
{
    json_t *wishes = wishes_of(json_object_get(arguments, "filters"), "filterId");
    json_array_extend(wishes, json_object_get(arguments, "filterOptions"));
    json_t *body = replace_set(session, (struct point){.kind = AT_EXCEPTION}, wishes);
    json_decref(wishes);
    return body;
}

json_t *on_set_function_breakpoints(struct session *session, json_t *arguments)
{
    return replace_set(session, (struct point){.kind = AT_FUNCTION},
                       json_object_get(arguments, "breakpoints"));
}

json_t *on_set_instruction_breakpoints(struct session *session, json_t *arguments)
{
    return replace_set(session, (struct point){.kind = AT_INSTRUCTION},
                       json_object_get(arguments, "breakpoints"));
}

json_t *on_set_data_breakpoints(struct session *session, json_t *arguments)
{
    return replace_set(session, (struct point){.kind = AT_DATA},
                       json_object_get(arguments, "breakpoints"));
}
