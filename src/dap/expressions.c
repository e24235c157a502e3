/* Evaluating, assigning and completing. */
#include "dap/variables.h"

#define MOST_COMPLETIONS 200

static clew_value *evaluate(struct session *session, const clew_context *context, const char *text)
{
    clew_expression_error error;
    clew_value *value = clew_evaluate(context, text ? text : "", &error);
    return value ? value : refuse(session, "%s", error.message);
}

/* So that `.member` or `[index]` can follow it. */
static json_t *as_operand(const char *text)
{
    return text_of_format(strpbrk(text, " +-*/%&|^~!<>=?@,({") ? "(%s)" : "%s", text);
}

void announce_change(struct session *session)
{
    if (session->client.takes_invalidation)
        wire_send_event(&session->wire, "invalidated", json_pack("{s[s]}", "areas", "variables"));
}

json_t *on_evaluate(struct session *session, json_t *arguments)
{
    struct handle place;
    if (!requested_frame(session, arguments, &place))
        return NULL;
    const char *text = string_in(arguments, "expression");
    const char *purpose = string_in(arguments, "context");
    clew_context context = context_of(session, &place);
    /* The client evaluates the others unasked, and again at each stop. */
    bool may_assign = !purpose || is_word(purpose, "repl");
    context.flags = may_assign ? 0 : CLEW_FORBID_ASSIGNMENT;
    clew_value *value = evaluate(session, &context, text);
    if (!value)
        return NULL;
    if (may_assign && (strchr(text, '=') || strstr(text, "++") || strstr(text, "--")))
        announce_change(session);
    return describe_value(session, &place,
                          (struct variable){text, value, .expression = as_operand(text)}, "result",
                          arguments);
}

static json_t *assign(struct session *session, const struct handle *place, struct variable variable,
                      json_t *arguments)
{
    clew_context context = context_of(session, place);
    const char *source = string_in(arguments, "value");
    clew_expression_error error;
    if (clew_evaluate_into(&context, source ? source : "", variable.value, &error)) {
        announce_change(session);
        return describe_value(session, place, variable, "value", arguments);
    }
    json_decref(variable.expression);
    return refuse(session, "%s", error.message);
}

json_t *on_set_variable(struct session *session, json_t *arguments)
{
    struct handle parent;
    struct variable variable;
    const char *name = string_in(arguments, "name");
    if (!requested_handle(session, arguments, "variablesReference", &parent))
        return NULL;
    if (!name || !find_variable(session, &parent, name, &variable))
        return refuse(session, "That is not the name of one variable here.");
    return assign(session, &parent, variable, arguments);
}

json_t *on_set_expression(struct session *session, json_t *arguments)
{
    struct handle place;
    if (!requested_frame(session, arguments, &place))
        return NULL;
    const char *text = string_in(arguments, "expression");
    clew_context context = context_of(session, &place);
    clew_value *value = evaluate(session, &context, text);
    return value ? assign(session, &place,
                          (struct variable){text, value, .expression = as_operand(text)}, arguments)
                 : NULL;
}

static json_t *text_before_cursor(const struct session *session, json_t *arguments)
{
    const char *text = string_in(arguments, "text") ? string_in(arguments, "text") : "";
    uint64_t line = count_in(arguments, "line");
    for (; line > (uint64_t)session->client.first_line && strchr(text, '\n'); line--)
        text = strchr(text, '\n') + 1;
    uint64_t column = count_in(arguments, "column");
    return text_of_bytes(text,
                         size_of_units(text, column - (column && session->client.first_column)));
}

json_t *on_completions(struct session *session, json_t *arguments)
{
    struct handle place;
    json_t *before =
        requested_frame(session, arguments, &place) ? text_before_cursor(session, arguments) : NULL;
    if (!before)
        return NULL;
    const char *text = json_string_value(before);
    clew_context context = context_of(session, &place);
    clew_completions found = clew_complete(&context, text, MOST_COMPLETIONS);
    json_int_t start = (json_int_t)units_in(text, found.start);
    json_int_t length = (json_int_t)units_in(text, strlen(text)) - start;
    json_t *list = json_array();
    for (size_t i = 0; i < found.count; i++) {
        json_array_append_new(list,
                              json_pack("{so sI sI}", "label", label_of(found.items[i]), "start",
                                        start + session->client.first_column, "length", length));
    }
    json_decref(before);
    return json_pack("{so}", "targets", list);
}
