/* Breakpoints, watchpoints and dprintfs: what the prompt keeps beside the debugger's own. */
#pragma once

#include "cli/debug/session.h"

enum point_kind {
    POINT_BREAK,
    POINT_DPRINTF,
    POINT_CATCH,
    POINT_WATCH,
    POINT_READ_WATCH,
    POINT_ACCESS_WATCH,
};

/* What becomes of it once it has stopped the program. */
enum fate {
    FATE_KEEP,
    FATE_DISABLE,
    FATE_DELETE,
};

struct point {
    int number; /* the user's. Ids have gaps, since `until` and failures use some up. */
    int id;
    enum point_kind kind;
    enum fate fate;
    char *text;    /* the place, the event or the expression, as typed */
    char *message; /* a dprintf's format and arguments */
    struct texts commands;
    uint64_t hit_count; /* which outlasts the run */
    bool has_stopped;   /* it is a cause of this stop */
};

/* points.c */
bool is_watchpoint(const struct point *point);
const char *title_of(const struct point *point);

/* Pointers to points last until one is added or deleted. */
struct point *add_point(struct session *session, const clew_breakpoint *breakpoint,
                        struct point point);
void delete_point(struct session *session, struct point *point);
struct point *point_with_id(const struct session *session, int id);
const clew_breakpoint *breakpoint_of(const struct session *session, const struct point *point);

/* A local's watchpoint goes with its frame, and a thread's breakpoint with its program. */
void forget_lost_points(struct session *session);

void note_hit_counts(struct session *session);
void clear_hit_counts(struct session *session);

/* The debugger's callback. */
bool should_stop(void *context, const clew_breakpoint *breakpoint, clew_frame *frame);

/* Makes the commands of the points that caused this stop due, and lets each meet its fate. */
void settle_points(struct session *session);

action info_breakpoints, info_watchpoints;

/* breaks.c */
bool break_at_main(struct session *session);
action do_break, do_tbreak, do_rbreak, do_dprintf, do_catch, do_watch, do_rwatch, do_awatch;

/* point_changes.c */
bool set_disabled(struct session *session, const struct point *point, bool is_disabled);
bool ignore_this_stop(struct session *session, int64_t count);
action do_delete, do_clear, do_enable, do_disable, do_condition, do_ignore, do_commands;
