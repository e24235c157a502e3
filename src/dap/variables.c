/* Variables as a client sees them. */
#include "dap/variables.h"

#include <inttypes.h>

static bool is_indexed(clew_value *value)
{
    clew_child first;
    return clew_value_children(value, 0, &first, 1) && first.name && first.name[0] == '[';
}

/* In the tree a line is short, since what it leaves out is one click away. */
static const char *format_value(clew_value *value, json_t *arguments)
{
    const char *context = string_in(arguments, "context");
    clew_print_options options = {.most_depth = 3, .most_bytes = 256};
    if (is_word(context, "clipboard"))
        options = (clew_print_options){.most_elements = 1 << 20, .most_bytes = 1 << 20};
    else if (is_word(context, "repl") || clew_value_child_count(value) == 0)
        options = (clew_print_options){0};
    options.format = letter_of_format(json_object_get(arguments, "format"));
    const char *text = clew_value_format(value, &options);
    return text ? text : "<out of memory>";
}

json_t *describe_value(struct session *session, const struct handle *place,
                       struct variable variable, const char *text_key, json_t *arguments)
{
    clew_value *value = variable.value;
    struct handle handle = {HANDLE_VALUE, place->thread, place->depth, value, variable.expression};
    uint64_t count = clew_value_child_count(value);
    json_t *object = json_pack("{so sI}", text_key, text_of(format_value(value, arguments)),
                               "variablesReference", count ? add_handle(session, handle) : 0);
    if (session->client.takes_types)
        put(object, "type", label_of(clew_value_type_name(value)));
    if (count) {
        put(object, is_indexed(value) ? "indexedVariables" : "namedVariables",
            json_integer(count < INT32_MAX ? (json_int_t)count : INT32_MAX));
    }
    uint64_t address;
    if (clew_value_kind_of(value) == CLEW_KIND_POINTER
            ? clew_value_integer(value, (int64_t *)&address)
            : clew_value_address(value, &address))
        put(object, "memoryReference", text_of_address(address));
    json_decref(variable.expression);
    return object;
}

struct listing {
    struct session *session;
    const struct handle *parent;
    json_t *arguments;
    json_t *list;
    uint64_t left;
};

static bool list_variable(void *context, struct variable variable)
{
    struct listing *listing = context;
    json_t *expression = verified_expression(listing->session, listing->parent, variable);
    json_t *object =
        describe_value(listing->session, listing->parent, variable, "value", listing->arguments);
    put(object, "name", text_of(variable.name));
    put(object, "evaluateName", expression);
    json_array_append_new(listing->list, object);
    return --listing->left;
}

json_t *on_variables(struct session *session, json_t *arguments)
{
    struct handle parent;
    if (!requested_handle(session, arguments, "variablesReference", &parent))
        return NULL;
    struct listing listing = {session, &parent, arguments, json_array(),
                              count_in(arguments, "count")};
    bool is_capped = listing.left == 0 || listing.left > MOST_VARIABLES;
    if (is_capped)
        listing.left = MOST_VARIABLES;
    if (!is_word(string_in(arguments, "filter"), is_indexed(parent.value) ? "named" : "indexed"))
        visit_variables(session, &parent,
                        (struct walk){count_in(arguments, "start"), list_variable, &listing});
    uint64_t listed = count_in(arguments, "start") + json_array_size(listing.list);
    uint64_t count = is_capped && !listing.left ? clew_value_child_count(parent.value) : 0;
    if (count > listed)
        json_array_append_new(listing.list,
                              json_pack("{ss so si}", "name", "...", "value",
                                        text_of_format("%" PRIu64 " more", count - listed),
                                        "variablesReference", 0));
    return json_pack("{so}", "variables", listing.list);
}
