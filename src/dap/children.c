/* What is under each node of the tree of variables, and the expressions that lead there. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "dap/variables.h"

#define CHILDREN_AT_ONCE 100

/* Finding an entry of a map or a list takes as many steps as there are before it. */
#define MOST_VERIFIED 500

static bool hand_on(const struct walk *walk, struct variable variable)
{
    json_t *label = label_of(variable.name);
    variable.name = json_string_value(label);
    bool goes_on = walk->visitor(walk->context, variable);
    json_decref(label);
    return goes_on;
}

static bool visit(struct walk *walk, struct variable variable)
{
    if (walk->skipped == 0)
        return hand_on(walk, variable);
    walk->skipped--;
    json_decref(variable.expression);
    return true;
}

/* Names must differ, so one that an inner block hides is numbered, and has no expression. */
static bool visit_local(struct walk *walk, clew_value *value, json_t *counts)
{
    json_t *label = label_of(clew_value_name(value) ? clew_value_name(value) : "");
    const char *name = json_string_value(label);
    uint64_t count = name ? count_in(counts, name) + 1 : 0;
    put(counts, name, json_integer((json_int_t)count));
    json_t *shown = count > 1 ? text_of_format("%s (%d)", name, (int)count) : json_incref(label);
    bool goes_on =
        shown &&
        visit(walk, (struct variable){json_string_value(shown), value,
                                      .expression = count > 1 ? NULL : json_incref(label)});
    json_decref(shown);
    json_decref(label);
    return goes_on;
}

static bool visit_returned(struct walk *walk, clew_value_list returned)
{
    for (size_t i = 0; i < returned.count; i++) {
        char name[32] = "(returned)";
        if (returned.count > 1)
            snprintf(name, sizeof name, "(returned %zu)", i + 1);
        if (!visit(walk, (struct variable){name, .value = returned.items[i]}))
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

static void visit_registers(clew_frame *frame, struct walk *walk)
{
    clew_value_list registers = clew_frame_registers(frame, true);
    for (size_t i = 0; i < registers.count; i++) {
        const char *name = clew_value_name(registers.items[i]);
        if (!visit(walk, (struct variable){name, registers.items[i],
                                           .expression = text_of_format("$%s", name)}))
            break;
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
                                        .is_far = walk->skipped + i >= MOST_VERIFIED};
            if (!variable.is_far || !children[i].key)
                variable.expression = expression_of(parent, children[i], language);
            if (!hand_on(walk, variable))
                return;
        }
    }
}

void visit_variables(struct session *session, const struct handle *parent, struct walk walk)
{
    if (parent->kind == HANDLE_VALUE)
        visit_children(session, parent, &walk);
    else if (parent->kind == HANDLE_REGISTERS)
        visit_registers(context_of(session, parent).frame, &walk);
    else
        visit_locals(session, parent, &walk);
}

struct search {
    const char *name;
    struct variable found;
    unsigned found_count;
    uint64_t left;
};

static bool take_if_named(void *context, struct variable variable)
{
    struct search *search = context;
    if (is_word(variable.name, search->name) && search->found_count++ == 0)
        search->found = variable;
    else
        json_decref(variable.expression);
    return --search->left;
}

/* `[500000]` is first sought in the place that it names. A multimap's equal keys are neighbours. */
bool find_variable(struct session *session, const struct handle *parent, const char *name,
                   struct variable *found)
{
    struct search search = {.name = name, .left = MOST_VARIABLES};
    uint64_t index = name[0] == '[' ? strtoull(name + 1, NULL, 10) : 0;
    if (index) {
        search.left = 3;
        visit_variables(session, parent, (struct walk){index - 1, take_if_named, &search});
        search.left = MOST_VARIABLES;
    }
    if (!search.found_count)
        visit_variables(session, parent, (struct walk){0, take_if_named, &search});
    if (search.found_count != 1) {
        json_decref(search.found.expression);
        return false;
    }
    *found = search.found;
    found->name = name;
    return true;
}

static bool are_same_object(const clew_value *a, const clew_value *b)
{
    uint64_t a_address = 0;
    uint64_t b_address = 0;
    bool is_in_memory = clew_value_address(a, &a_address);
    return is_in_memory == clew_value_address(b, &b_address) &&
           (!is_in_memory || a_address == b_address) && clew_value_size(a) == clew_value_size(b);
}

/*
 * A client assigns to the expression. But a class may hide a member of its base, a key may be there
 * twice or be shown cut short, and what the user typed at the root may itself have been an
 * assignment.
 */
json_t *verified_expression(struct session *session, const struct handle *parent,
                            struct variable variable)
{
    if (!variable.expression || variable.is_far || parent->kind != HANDLE_VALUE)
        return json_incref(variable.expression);
    clew_context context = context_of(session, parent);
    context.flags = CLEW_FORBID_ASSIGNMENT;
    clew_mark mark = clew_target_mark(context.target);
    clew_value *value = clew_evaluate(&context, json_string_value(variable.expression), NULL);
    bool is_same = value && (are_same_object(value, variable.value) ||
                             are_same_object(clew_value_dynamic(value), variable.value));
    clew_target_release(context.target, mark);
    return is_same ? json_incref(variable.expression) : NULL;
}
