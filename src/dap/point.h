/* A breakpoint as the client asked for it. */
#pragma once

#include "dap/session.h"

enum point_kind {
    AT_LINE,
    AT_FUNCTION,
    AT_INSTRUCTION,
    AT_EXCEPTION,
    AT_DATA
};

struct point {
    struct point *next;
    json_int_t id;
    enum point_kind kind;
    json_t *path; /* as the client has it, or NULL */
    json_t *program_path;
    json_t *wish;   /* as the client sent it */
    json_t *flaw;   /* why it is not installed, or NULL */
    int installed;  /* the debugger's id for it, or 0 */
    bool is_wanted; /* by the set at hand */
};

/* Gives it to the debugger, if there is one yet, or changes its trigger there. Else refuses. */
void install_point(struct session *session, struct point *point);

/* NULL if the debugger does not have it. */
const clew_breakpoint *installed_for(const struct session *session, const struct point *point);

/* The label of its filter, or NULL. */
const char *filter_label(const struct point *point);
