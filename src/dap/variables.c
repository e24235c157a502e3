/* The tree of variables. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "dap/session.h"

/* Of one response. A client that pages asks for far fewer. */
#define MOST_VARIABLES 10000

#define CHILDREN_AT_ONCE 100
#define MOST_REGISTER_NUMBERS 33

/* It takes the expression, and returns false to stop. */
typedef bool variable_visitor(void *context, struct variable variable);

struct walk {
    uint64_t skipped;
    variable_visitor *visitor;
    void *context;
};

static bool visit(struct walk *walk, struct variable variable)
{
    if (walk->skipped == 0)
        return walk->visitor(walk->context, variable);
    walk->skipped--;
    json_decref(variable.expression);
    return true;
}

/* Names must differ, so one that an inner block hides is numbered, and has no expression. */
static bool visit_local(struct walk *walk, clew_value *value, json_t *counts)
{
    json_t *text = text_of(clew_value_name(value) ? clew_value_name(value) : "");
    const char *name = json_string_value(text);
    uint64_t count = name ? count_in(counts, name) + 1 : 0;
    put(counts, name, json_integer((json_int_t)count));
    json_t *shown = count > 1 ? text_of_format("%s (%d)", name, (int)count) : json_incref(text);
    bool goes_on = shown && visit(walk, (struct variable){json_string_value(shown), value,
                                                          count > 1 ? NULL : json_incref(text)});
    json_decref(shown);
    json_decref(text);
    return goes_on;
}

static bool visit_returned(struct walk *walk, clew_value_list returned)
{
    for (size_t i = 0; i < returned.count; i++) {
        char name[32] = "(returned)";
        if (returned.count > 1)
            snprintf(name, sizeof name, "(returned %zu)", i + 1);
        if (!visit(walk, (struct variable){name, returned.items[i], NULL}))
            return false;
    }
    return true;
}

static void visit_locals(struct session *session, const struct handle *place, struct walk *walk)
{
    bool is_top = place->thread == session->stop.thread && place->depth == 0;
    if (is_top && !visit_returned(walk, session->stop.returned))
        return;
    clew_frame *frame = context_of(session, place).frame;
    clew_value_list args = clew_frame_args(frame);
    clew_value_list locals = clew_frame_locals(frame);
    json_t *counts = json_object();
    for (size_t i = 0; i < args.count + locals.count; i++) {
        clew_value *value = i < args.count ? args.items[i] : locals.items[i - args.count];
        if (!visit_local(walk, value, counts))
            break;
    }
    json_decref(counts);
}

struct register_name {
    char text[16];
};

static bool write_register_name(void *context, const char *bytes, size_t size)
{
    struct register_name *name = context;
    return snprintf(name->text, sizeof name->text, "%.*s", (int)size, bytes) > 0;
}

static bool visit_register(struct walk *walk, clew_frame *frame, const char *name)
{
    clew_value *value = clew_frame_register(frame, name);
    return !value || visit(walk, (struct variable){name, value, text_of_format("$%s", name)});
}

static void visit_registers(clew_context context, struct walk *walk)
{
    size_t count;
    const clew_loaded_module *modules = clew_target_modules(context.target, &count);
    bool goes_on = count && visit_register(walk, context.frame, "pc");
    for (uint64_t number = 0; goes_on && number < MOST_REGISTER_NUMBERS; number++) {
        struct register_name name = {""};
        clew_write_register(modules[0].module, number, write_register_name, &name);
        goes_on = is_word(name.text, "pc") || visit_register(walk, context.frame, name.text);
    }
}

/* A base and an anonymous member are passed through, as the language does. */
static json_t *expression_of(const struct handle *parent, clew_child child, clew_language language)
{
    const char *outer = json_string_value(parent->expression);
    const char *name = child.name ? child.name : "";
    if (!outer)
        return NULL;
    if (is_word(name, "*"))
        return text_of_format("(*%s)", outer);
    if (name[0] == '[') {
        bool is_c = language == CLEW_LANGUAGE_C || language == CLEW_LANGUAGE_CXX;
        clew_value_kind kind = clew_value_kind_of(parent->value);
        bool needs_star = is_c && (kind == CLEW_KIND_POINTER || kind == CLEW_KIND_HOLDER);
        return text_of_format(needs_star ? "(*%s)%s" : "%s%s", outer, name);
    }
    if (!clew_value_name(child.value) && !isdigit((unsigned char)name[0]))
        return json_incref(parent->expression);
    bool has_arrow =
        clew_value_kind_of(parent->value) == CLEW_KIND_POINTER && language <= CLEW_LANGUAGE_CXX;
    return text_of_format("%s%s%s", outer, has_arrow ? "->" : ".", name);
}

static void visit_children(struct session *session, const struct handle *parent, struct walk *walk)
{
    clew_language language = clew_frame_language(context_of(session, parent).frame);
    clew_child children[CHILDREN_AT_ONCE];
    for (size_t count = CHILDREN_AT_ONCE; count == CHILDREN_AT_ONCE; walk->skipped += count) {
        count = clew_value_children(parent->value, walk->skipped, children, CHILDREN_AT_ONCE);
        for (size_t i = 0; i < count; i++) {
            const char *name =
                children[i].name && children[i].name[0] ? children[i].name : "(anonymous)";
            struct variable variable = {name, children[i].value,
                                        expression_of(parent, children[i], language)};
            if (!walk->visitor(walk->context, variable))
                return;
        }
    }
}

static void visit_variables(struct session *session, const struct handle *parent, struct walk walk)
{
    if (parent->kind == HANDLE_VALUE)
        visit_children(session, parent, &walk);
    else if (parent->kind == HANDLE_REGISTERS)
        visit_registers(context_of(session, parent), &walk);
    else
        visit_locals(session, parent, &walk);
}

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
    options.format = flag_in(json_object_get(arguments, "format"), "hex") ? 'x' : 0;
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
    put(object, "type", text_of(clew_value_type_name(value)));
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
    json_t *expression = json_incref(variable.expression);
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
    if (listing.left == 0 || listing.left > MOST_VARIABLES)
        listing.left = MOST_VARIABLES;
    if (!is_word(string_in(arguments, "filter"), is_indexed(parent.value) ? "named" : "indexed"))
        visit_variables(session, &parent,
                        (struct walk){count_in(arguments, "start"), list_variable, &listing});
    return json_pack("{so}", "variables", listing.list);
}

struct search {
    struct variable wanted;
    uint64_t left;
};

static bool take_if_named(void *context, struct variable variable)
{
    struct search *search = context;
    if (is_word(variable.name, search->wanted.name)) {
        search->wanted =
            (struct variable){search->wanted.name, variable.value, variable.expression};
        return false;
    }
    json_decref(variable.expression);
    return --search->left;
}

/* `[500000]` is first sought in the place that it names. */
bool find_variable(struct session *session, const struct handle *parent, const char *name,
                   struct variable *found)
{
    struct search search = {{.name = name}, 1};
    if (name[0] == '[')
        visit_variables(session, parent,
                        (struct walk){strtoull(name + 1, NULL, 10), take_if_named, &search});
    search.left = MOST_VARIABLES;
    if (!search.wanted.value)
        visit_variables(session, parent, (struct walk){0, take_if_named, &search});
    *found = search.wanted;
    return found->value != NULL;
}
