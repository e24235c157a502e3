/* From what a client wishes to what the debugger is told. */
#include "dap/point.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "dap/variables.h"

static const struct filter {
    const char *id;
    const char *label;
    const char *function;
} filters[] = {
    {"cxx_throw", "C++ throw", "__cxa_throw"},
    {"cxx_catch", "C++ catch", "__cxa_begin_catch"},
    {"rust_panic", "Rust panic", "rust_panic"},
    {"go_panic", "Go panic", "runtime.gopanic"},
};

json_t *describe_exception_filters(void)
{
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        json_array_append_new(list, json_pack("{ss ss sb}", "filter", filters[i].id, "label",
                                              filters[i].label, "supportsCondition", true));
    }
    return list;
}

static const struct filter *filter_of(const struct point *point)
{
    for (size_t i = 0; point && point->kind == AT_EXCEPTION && i < COUNT_OF(filters); i++) {
        if (is_word(string_in(point->wish, "filterId"), filters[i].id))
            return &filters[i];
    }
    return NULL;
}

const char *filter_label(const struct point *point)
{
    return filter_of(point) ? filter_of(point)->label : NULL;
}

/* `5` and `>= 5` stop from the fifth hit on; there are also `>`, `==`, `<`, `<=` and `%`. */
static bool read_hit_condition(const char *text, clew_trigger *trigger)
{
    text += strspn(text, " ");
    size_t size = strspn(text, "<>=%");
    const char *digits = text + size + strspn(text + size, " ");
    char *rest;
    uint64_t count = strtoull(digits, &rest, 10);
    if (!isdigit((unsigned char)*digits) || rest[strspn(rest, " ")] ||
        (size > 1 && (size > 2 || text[1] != '=')))
        return false;
    uint64_t is_strict = size == 1;
    switch (size ? text[0] : '>') {
    case '>':
        trigger->ignore_count = count ? count - 1 + is_strict : 0;
        return true;
    case '<':
        trigger->last_hit = count - is_strict;
        return count > is_strict;
    case '=':
        trigger->ignore_count = count - 1;
        return (trigger->last_hit = count) != 0;
    default:
        return (trigger->period = count) != 0;
    }
}

/* The library's own error would not say where the syntax is wrong. */
static bool read_trigger(struct session *session, json_t *wish, clew_trigger *trigger)
{
    *trigger = (clew_trigger){.condition = string_in(wish, "condition"),
                              .message = string_in(wish, "logMessage")};
    const char *hits = string_in(wish, "hitCondition");
    if (hits && !read_hit_condition(hits, trigger))
        return refuse(session,
                      "A hit condition is a number, alone or after ==, >, >=, <, <= or %%.");
    clew_expression_error error;
    clew_formula *formula =
        trigger->condition ? clew_formula_parse(trigger->condition, &error) : NULL;
    bool is_valid = formula || !trigger->condition;
    clew_formula_free(formula);
    return is_valid || refuse(session, "%s", error.message);
}

static bool read_place(struct session *session, struct point *point, clew_place *place)
{
    json_t *line = json_object_get(point->wish, "line");
    uint64_t number = (uint64_t)json_integer_value(line) + !session->client.first_line;
    switch (point->kind) {
    case AT_LINE:
        json_decref(point->program_path);
        point->program_path = path_in_program(session, json_string_value(point->path));
        *place =
            (clew_place){.file = json_string_value(point->program_path), .line = (uint32_t)number};
        return (json_is_integer(line) && number && number <= UINT32_MAX) ||
               refuse(session, "There is no such line.");
    case AT_FUNCTION:
        *place = (clew_place){.function = string_in(point->wish, "name")};
        return place->function || refuse(session, "The function has no name.");
    case AT_INSTRUCTION:
        *place = (clew_place){0};
        return address_in(point->wish, "instructionReference", &place->address) ||
               refuse(session, "The instruction's reference is not an address.");
    default:
        *place = (clew_place){.function = filter_of(point) ? filter_of(point)->function : NULL};
        return place->function || refuse(session, "There is no such filter.");
    }
}

/* A dataId is the number of a handle for the frame, or 0, then a colon and an expression. */
json_t *on_data_breakpoint_info(struct session *session, json_t *arguments)
{
    const char *key = count_in(arguments, "variablesReference") ? "variablesReference" : "frameId";
    struct variable variable = {.name = string_in(arguments, "name")};
    struct handle place = {0};
    if (count_in(arguments, key) && !requested_handle(session, arguments, key, &place))
        return NULL;
    clew_context context = context_of(session, &place);
    context.flags = CLEW_FORBID_ASSIGNMENT;
    clew_expression_error error = {.message = "It is not in memory."};
    json_t *expression = NULL;
    if (variable.name && place.kind == HANDLE_FRAME) {
        expression = text_of(variable.name);
        variable.value = clew_evaluate(&context, variable.name, &error);
    } else if (variable.name && find_variable(session, &place, variable.name, &variable)) {
        expression = verified_expression(session, &place, variable);
        json_decref(variable.expression);
        if (!expression)
            error = (clew_expression_error){.message = "No expression leads to it."};
    }
    uint64_t address;
    if (!expression || session->core || !clew_value_address(variable.value, &address)) {
        json_decref(expression);
        return json_pack("{sn so}", "dataId", "description",
                         text_of(session->core ? "A core dump cannot run." : error.message));
    }
    json_t *id =
        text_of_format("%" PRIu64 ":%s", count_in(arguments, key), json_string_value(expression));
    return json_pack("{so so s[sss]}", "dataId", id, "description", expression, "accessTypes",
                     "write", "read", "readWrite");
}

static const clew_breakpoint *watch(struct session *session, json_t *wish,
                                    const clew_trigger *trigger, clew_error *error)
{
    const char *id = string_in(wish, "dataId");
    const char *access = string_in(wish, "accessType");
    const char *colon = id ? strchr(id, ':') : NULL;
    if (!colon)
        return refuse(session, "That is not a dataId.");
    /* Once the frame is gone, a global can still be found. */
    struct handle place = {0};
    find_handle(session, strtoll(id, NULL, 10), &place);
    if (!stopped_target(session))
        return refuse(session,
                      "Memory can be chosen for watching only while the program is stopped.");
    clew_watch_kind kind = is_word(access, "read")        ? CLEW_WATCH_READ
                           : is_word(access, "readWrite") ? CLEW_WATCH_ACCESS
                                                          : CLEW_WATCH_CHANGE;
    return clew_debugger_watch(session->debugger, context_of(session, &place).frame, colon + 1,
                               kind, trigger, error);
}

const clew_breakpoint *installed_for(const struct session *session, const struct point *point)
{
    const clew_breakpoint *listed = NULL;
    for (size_t i = 0;
         point->installed && (listed = clew_debugger_breakpoint(session->debugger, i)); i++) {
        if (listed->id == point->installed)
            break;
    }
    return listed;
}

void install_point(struct session *session, struct point *point)
{
    clew_trigger trigger;
    clew_place place;
    clew_error error;
    if (!read_trigger(session, point->wish, &trigger) ||
        (point->kind != AT_DATA && !read_place(session, point, &place)))
        return;
    const clew_breakpoint *installed = installed_for(session, point);
    if (session->core) {
        refuse(session, "A core dump cannot run.");
    } else if (flag_in(session->settings, "noDebug")) {
        refuse(session, "The program is run without debugging.");
    } else if (installed) {
        /* The debugger counts those to ignore from now, and the client from the start. */
        uint64_t hits = installed->hit_count;
        trigger.ignore_count -= hits < trigger.ignore_count ? hits : trigger.ignore_count;
        if (!clew_debugger_set_trigger(session->debugger, point->installed, &trigger, &error))
            refuse_for(session, &error);
    } else if (session->settings && session->debugger) {
        const clew_breakpoint *made =
            point->kind == AT_DATA
                ? watch(session, point->wish, &trigger, &error)
                : clew_debugger_break(session->debugger, &place, &trigger, &error);
        if (made)
            point->installed = made->id;
        else if (!session->failure)
            refuse_for(session, &error);
    }
}
