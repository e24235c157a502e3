/* The tree of variables. */
#pragma once

#include "dap/session.h"

/* Of one response, and of one search by name. A client that pages asks for far fewer. */
#define MOST_VARIABLES 10000

struct variable {
    const char *name;
    clew_value *value;
    json_t *expression; /* owned; or NULL. It may lead to something else that has the name. */
    bool is_far;        /* so far into a container that evaluating would take long */
};

/* It takes the expression, and returns false to stop. */
typedef bool variable_visitor(void *context, struct variable variable);

struct walk {
    uint64_t skipped;
    variable_visitor *visitor;
    void *context;
};

/* children.c. The locals, the registers, or what is inside a value. */
void visit_variables(struct session *session, const struct handle *parent, struct walk walk);

/* False if none has that name, or several have. */
bool find_variable(struct session *session, const struct handle *parent, const char *name,
                   struct variable *found);

/* A new reference to the variable's expression, if that gives this very value; else NULL. */
json_t *verified_expression(struct session *session, const struct handle *parent,
                            struct variable variable);

/* variables.c. Takes the expression. `text_key` is "value" or "result". */
json_t *describe_value(struct session *session, const struct handle *place,
                       struct variable variable, const char *text_key, json_t *arguments);

/* For clew_print_options, from a ValueFormat. */
static inline char letter_of_format(const json_t *format)
{
    return flag_in(format, "hex") ? 'x' : 0;
}
